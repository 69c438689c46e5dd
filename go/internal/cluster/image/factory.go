package image

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/factory"
	"daytwo.talos/internal/config/schematic"
)

// ExtensionUnavailable is the code for a schematic that a factory cannot build.
var ExtensionUnavailable = finding.Define("extension_unavailable", "The Image Factory does not have an extension or an overlay for a Talos version on the way.")

// Factories asks Image Factories about schematics. It puts each question once, however many nodes share it,
// and none to a factory that has failed to answer. An address is text that schematic.ParseFactory accepts.
type Factories struct {
	Access factory.Access

	mu      sync.Mutex
	answers map[string]any
	down    map[string]error
}

func ask[T any](f *Factories, address, question string, put func(*factory.Client) (T, error)) (answer T, err error) {
	parsed, err := schematic.ParseFactory(address)
	if err != nil {
		return answer, finding.Failf(finding.InvalidArgument, "factory: %w", err)
	}

	f.mu.Lock()
	defer f.mu.Unlock()

	if f.answers == nil {
		f.answers, f.down = map[string]any{}, map[string]error{}
	}

	key := parsed.URL + " " + question
	if known, asked := f.answers[key].(T); asked {
		return known, nil
	}

	if err := f.down[parsed.URL]; err != nil {
		return answer, err
	}

	client, err := factory.New(parsed.URL, f.Access)
	if err != nil {
		return answer, err
	}

	if answer, err = put(client); err == nil {
		f.answers[key] = answer
	} else if finding.Reason(err) == factory.Unavailable {
		f.down[parsed.URL] = err
	}

	return answer, err
}

// FactorySilent is the finding for a factory that does not answer. It can be accepted, since nodes may reach one that the controller does not.
func FactorySilent(err error) finding.Finding {
	return finding.Finding{
		Code: factory.Unavailable, Severity: finding.Blocker, Message: err.Error() + ".",
		Remedy: "If the factory knows the schematic already and the nodes can pull from it: accept: [factory_unavailable].",
	}
}

// Register posts a schematic, and returns the ID that the factory gives it.
func (f *Factories) Register(ctx context.Context, address string, s schematic.Schematic) (string, error) {
	// The factory sets the owner, and refuses any other.
	s.Owner = ""

	return ask(f, address, "post "+s.ID(), func(client *factory.Client) (string, error) { return client.Register(ctx, s.Encode()) })
}

// Read returns the schematic of an ID, or nil if the factory does not show it.
func (f *Factories) Read(ctx context.Context, address, id string) (*schematic.Schematic, error) {
	return ask(f, address, "get "+id, func(client *factory.Client) (*schematic.Schematic, error) {
		stored, found, err := client.Schematic(ctx, id)
		if !found {
			return nil, err
		}

		return Definition(id, string(stored)), nil
	})
}

// Find says whether a factory has a schematic. If not, the ID is the one that a factory without authentication would give.
func (f *Factories) Find(ctx context.Context, address string, s schematic.Schematic) (id string, known bool, err error) {
	// A factory with authentication stores it with the user as its owner. One behind a proxy that asks for a password does not.
	for _, s.Owner = range slices.Compact([]string{f.Access.Username, ""}) {
		stored, err := f.Read(ctx, address, s.ID())
		if stored != nil || err != nil && finding.Reason(err) != finding.Credentials {
			return s.ID(), err == nil, err
		}

		// Another owner's schematic is refused too. Posting shows whether the credentials are at fault.
	}

	return s.ID(), false, nil
}

// Definition reads the text that a node or a factory has for a schematic. It is nil unless the text is that of the ID.
func Definition(id, stored string) *schematic.Schematic {
	if id == EmptySchematic {
		return &schematic.Schematic{}
	}

	parsed, err := schematic.ParseStored([]byte(stored))
	if err != nil || schematic.Hash([]byte(stored)) != id && parsed.ID() != id {
		return nil
	}

	return &parsed
}

type listing struct {
	names []string
	found bool
}

// Check finds what keeps a factory from building a schematic for a release. The findings name no node.
func (f *Factories) Check(ctx context.Context, address string, s schematic.Schematic, release version.Version) ([]finding.Finding, error) {
	list := func(kind string, read func(*factory.Client, context.Context, version.Version) ([]string, bool, error)) (listing, error) {
		return ask(f, address, kind+" "+release.String(), func(client *factory.Client) (l listing, err error) {
			l.names, l.found, err = read(client, ctx, release)

			return l, err
		})
	}

	extensions, err := list("extensions", (*factory.Client).Extensions)
	if err != nil {
		return nil, err
	}

	if !extensions.found {
		return []finding.Finding{{
			Code: Unavailable, Severity: finding.Blocker, Object: "talos/" + release.String(),
			Message: "the Image Factory does not have this version.", Remedy: "Check the version. For one on the way, name another with via.",
		}}, nil
	}

	findings := missingExtensions(s.Extensions(), extensions.names, release)
	if s.Overlay.Name == "" {
		return findings, nil
	}

	overlays, err := list("overlays", (*factory.Client).Overlays)
	if err == nil && !slices.Contains(overlays.names, s.Overlay.Name) {
		findings = append(findings, finding.Finding{
			Code: ExtensionUnavailable, Severity: finding.Blocker, Object: s.Overlay.Name,
			Message: fmt.Sprintf("the Image Factory has no such overlay for Talos %s.", release), Remedy: text.Suggest(s.Overlay.Name, overlays.names),
		})
	}

	return findings, err
}

func missingExtensions(wanted, listed []string, release version.Version) (findings []finding.Finding) {
	for _, name := range wanted {
		if schematic.Buildable(name, listed) {
			continue
		}

		remedy := "If it came with a later Talos, upgrade first and add it afterwards."
		if nearest := schematic.Nearest(name, listed); nearest != "" {
			remedy = "Did you mean " + nearest + "? " + remedy
		}

		findings = append(findings, finding.Finding{
			Code: ExtensionUnavailable, Severity: finding.Blocker, Object: name,
			Message: fmt.Sprintf("the Image Factory has no such extension for Talos %s.", release), Remedy: remedy,
		})
	}

	return findings
}
