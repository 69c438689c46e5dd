package modules

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/schematic"
)

type schematicOptions struct {
	ansible.PolicyOptions

	Extensions *[]string `option:"extensions" doc:"The extensions by name, such as V(iscsi-tools). Their order and spelling do not change the ID. They replace those of O(src) or O(content)."`
	Src        string    `option:"src" path:"true" file:"config" doc:"Path of a whole schematic, for kernel arguments, an overlay and the rest. Its extensions keep their order, so the ID is the one that the factory gives that file."`
	Content    any       `option:"content" secret:"true" doc:"A whole schematic instead of O(src), as text or a dictionary."`

	Version    version.Version   `option:"version" doc:"The Talos version for which the factory must have each extension and the overlay. It is the installer's tag."`
	Via        []version.Version `option:"via" doc:"Further versions to check."`
	Platform   string            `option:"platform" default:"metal" doc:"The installer's platform, such as V(aws)."`
	SecureBoot bool              `option:"secure_boot" default:"false" doc:"Whether the installer is the one for Secure Boot."`

	Factory string `option:"factory" doc:"A private Image Factory, as a host or a URL. The default is the public one."`
	factoryAccessOptions

	Offline bool          `option:"offline" default:"false" doc:"Only work out the ID and the installer's name. Nothing is checked, and the factory serves no image for an ID that was never posted to it."`
	Timeout time.Duration `option:"timeout" default:"5m" doc:"How long the whole task may take."`
}

type schematicResult struct {
	ID         string   `json:"id" doc:"The schematic's ID."`
	Installer  string   `json:"installer" doc:"The installer image. It has no tag without O(version)."`
	Extensions []string `json:"extensions" doc:"The extensions, as the schematic lists them."`
}

var _ = register(ansible.Module[schematicOptions, schematicResult]{
	Name:    "talos_schematic",
	Summary: "Turn extensions by name into an Image Factory schematic",
	Description: []string{
		"Works out the schematic's ID, checks that the factory has each extension for the versions given, and posts the schematic if the factory lacks it. " +
			"It needs no cluster. Check mode posts nothing.",
		"To change the extensions of running nodes, give C(extensions) to M(daytwo.talos.talos_upgrade) or the role C(rolling_upgrade) instead: they keep the rest of each node's schematic.",
	},
	Notes: []string{"A factory that cannot show its schematics, as those from before November 2025, is posted to on every run, which counts as a change."},
	Added: release020,
	Examples: `
- name: Get the installer for Longhorn nodes
  daytwo.talos.talos_schematic:
    extensions: [iscsi-tools, util-linux-tools]
    version: v1.12.6
  register: longhorn

- name: Get the ID for a Raspberry Pi from a private factory
  daytwo.talos.talos_schematic:
    content:
      overlay: {name: rpi_generic, image: siderolabs/sbc-raspberrypi}
    extensions: [iscsi-tools]
    factory: factory.example
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *schematicOptions, result *schematicResult) error {
		wanted, err := opts.schematic()
		if err != nil {
			return err
		}

		id := wanted.ID()

		if !opts.Offline {
			if id, err = opts.ensure(ctx, call, wanted); err != nil {
				return err
			}
		}

		*result = schematicResult{ID: id, Installer: schematic.Installer(opts.Factory, opts.Platform, opts.SecureBoot, id, opts.Version), Extensions: wanted.Extensions()}
		call.Summarize("The schematic is %s.", id)

		return nil
	},
})

func (o *schematicOptions) schematic() (schematic.Schematic, error) {
	extensions := listOrNil(o.Extensions)

	wanted, err := o.whole()
	if err == nil {
		err = schematic.Choice{Factory: o.Factory, Extensions: extensions, Platform: o.Platform}.Check()
	}

	if err != nil {
		return wanted, finding.Failf(finding.InvalidArgument, "%w", err)
	}

	if extensions != nil {
		wanted = wanted.WithExtensions(extensions)
	}

	return wanted, nil
}

func (o *schematicOptions) whole() (none schematic.Schematic, err error) {
	var data []byte

	switch given, isText := o.Content.(string); {
	case o.Src != "" && o.Content != nil:
		return none, finding.Failf(finding.InvalidArgument, "give src or content, not both")
	case o.Src != "":
		var file text.File

		file, err = text.ReadFile(o.Src, schematic.Limit)
		data = file.Text
	case isText:
		data = []byte(given)
	case o.Content != nil:
		data, err = json.Marshal(o.Content)
	case o.Extensions == nil:
		return none, finding.Failf(finding.InvalidArgument, "give extensions, src or content. For the plain image, write extensions: []")
	default:
		return none, nil
	}

	if err != nil {
		return none, err
	}

	return schematic.Parse(data)
}

// ensure returns the ID that the factory has for the schematic, or in check mode the one that it would have.
func (o *schematicOptions) ensure(ctx context.Context, call *ansible.Call, wanted schematic.Schematic) (string, error) {
	access, err := o.factoryAccess(o.Factory)
	if err != nil {
		return "", err
	}

	factories := &image.Factories{Access: access}

	var findings []finding.Finding

	for _, release := range slices.DeleteFunc(append(slices.Clone(o.Via), o.Version), version.Version.IsZero) {
		found, err := factories.Check(ctx, o.Factory, wanted, release)
		if err != nil {
			return "", err
		}

		findings = append(findings, found...)
	}

	if err := call.Tracker.Judge("The schematic was not posted.", findings...); err != nil {
		return "", err
	}

	id, known, err := factories.Find(ctx, o.Factory, wanted)
	if err != nil || known {
		return id, err
	}

	if !call.Check {
		if id, err = factories.Register(ctx, o.Factory, wanted); err != nil {
			return "", err
		}
	}

	call.Tracker.MarkChanged()

	return id, nil
}
