// Package validate checks a machine config without a node, as far as machinery knows its documents.
package validate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/config/config"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/container"
	"github.com/siderolabs/talos/pkg/machinery/config/validation"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/hazard"
)

// SchemaVersion is the Talos release whose schema the checks use.
const SchemaVersion = "1.13"

// The findings of validation.
var (
	Invalid      = finding.Define("config_invalid", "Talos rejects the machine config.")
	Advice       = finding.Define("config_warning", "Talos accepts the machine config, with a warning.")
	UnknownField = finding.Define("config_unknown_field", "The config has a field that is misspelt, or newer than this collection.")
	NotValidated = finding.Define("config_not_validated", "A part of the config is newer than this collection, so only a node can judge it.")
)

// Options say what the config is for.
type Options struct {
	// Platform is metal, cloud or container.
	Platform string
	// Newer says that the config is for a Talos after SchemaVersion.
	Newer bool
	// Talos is the version that the config is for, if that is known.
	Talos version.Version
	// File, if the config was read from one and not patched, lets findings name lines.
	File string
}

// Report says what was checked, and what was found.
type Report struct {
	Validated    []string
	NotValidated []string
	Findings     []finding.Finding
}

type checker struct {
	Report

	opts   Options
	config *document.Config
}

// Check validates every document that machinery knows, and names the others.
func Check(whole *document.Config, opts Options) Report {
	c := checker{opts: opts, config: whole}
	split := slices.ContainsFunc(whole.IDs(), replacesMainSettings)
	c.opts.Newer = opts.Newer || split

	if !whole.Has(document.V1Alpha1) {
		c.add(Invalid, finding.Blocker, "", "there is no v1alpha1 document, so this is not a whole config", "If it is a patch, give it under patches.")
	}

	var loaded []config.Document

	for _, root := range whole.Roots() {
		if typed := c.load(root); typed != nil {
			loaded = append(loaded, typed)
		}
	}

	if len(finding.Blockers(c.Findings)) == 0 {
		c.validate(loaded, split)
	}

	c.Findings = append(c.Findings, hazard.CheckTooNew(whole, opts.Talos)...)

	if whole.Role() != "" {
		c.Findings = append(c.Findings, Usability(whole, opts.Talos)...)
	}

	return c.Report
}

// replacesMainSettings recognises the kinds into which Talos 1.14 moved settings that machinery insists on.
func replacesMainSettings(id document.ID) bool {
	return slices.Contains([]string{
		"KubeClusterConfig", "KubeAPIServerCAConfig", "KubeNetworkConfig", "KubeletConfig", "DiscoveryIdentityConfig", "UnattendedInstallConfig",
	}, id.Kind)
}

func (c *checker) add(code finding.Code, severity finding.Severity, object, message, remedy string) {
	c.Findings = append(c.Findings, finding.Finding{Code: code, Severity: severity, Object: object, Message: message, Remedy: remedy, Final: code == Invalid})
}

const askANode = "Run talos_config in check mode to have a node judge it."

func (c *checker) load(root *yaml.Node) config.Document {
	id := document.IDOf(root)
	place := document.Root(id.Kind)

	if !place.Known() {
		c.NotValidated = append(c.NotValidated, id.String())
		c.add(NotValidated, finding.Warning, id.String(), "Talos "+SchemaVersion+" has no such kind, so it was not checked"+c.at(root.Line), askANode)

		return nil
	}

	typed, err := loadOne(root)
	if err != nil && strings.Contains(err.Error(), "unknown keys found") {
		c.dropUnknownFields(place, root)
		typed, err = loadOne(root)
	}

	switch {
	case err == nil:
		c.Validated = append(c.Validated, id.String())
	case c.opts.Newer:
		c.NotValidated = append(c.NotValidated, id.String())
		c.add(NotValidated, finding.Warning, id.String(), "Talos "+SchemaVersion+" cannot read it: "+c.explain(root, err), askANode)
	default:
		c.add(Invalid, finding.Blocker, id.String(), c.explain(root, err), "")
	}

	return typed
}

func loadOne(root *yaml.Node) (config.Document, error) {
	text, err := document.New(root).Bytes()
	if err != nil {
		return nil, err
	}

	loaded, err := configloader.NewFromBytes(text)
	if err != nil {
		return nil, err
	}

	return loaded.Documents()[0], nil
}

func (c *checker) dropUnknownFields(place document.Place, node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			c.dropUnknownFields(place.Item(), item)
		}
	}

	for i := len(node.Content) - 2; node.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		key := node.Content[i]

		child := place.Key(key.Value)
		if child.Known() || !child.Field() {
			c.dropUnknownFields(child, node.Content[i+1])

			continue
		}

		severity := finding.Blocker
		if c.opts.Newer {
			severity = finding.Warning
		}

		c.add(UnknownField, severity, child.String(), "Talos "+SchemaVersion+" has no such field"+c.at(key.Line),
			"Correct its spelling. If a later Talos has it, set talos_version.")
		document.Remove(node, key.Value)
	}
}

func (c *checker) at(line int) string {
	if c.opts.File == "" || line == 0 {
		return ""
	}

	return fmt.Sprintf(" (%s, line %d)", c.opts.File, line)
}

var (
	decodingPrefix = regexp.MustCompile(`error decoding document \S* \(line \d+\): (error decoding \S* to \S+: )?`)
	encodedLine    = regexp.MustCompile(`line (\d+): `)
)

// explain turns the lines of our own encoding, which machinery read, back into the user's.
func (c *checker) explain(root *yaml.Node, fault error) string {
	message := decodingPrefix.ReplaceAllString(document.Scrub(fault.Error(), c.config), "")
	line := root.Line

	if match := encodedLine.FindStringSubmatch(message); match != nil {
		text, _ := document.New(root).Bytes()
		if encoded, err := (document.Source{Data: text}).Parse(); err == nil && len(encoded) == 1 {
			wanted, _ := strconv.Atoi(match[1])
			line = originalLine(root, encoded[0], wanted)
		}
	}

	return encodedLine.ReplaceAllString(message, "") + c.at(line)
}

func originalLine(original, encoded *yaml.Node, line int) int {
	for i := range min(len(original.Content), len(encoded.Content)) {
		if found := originalLine(original.Content[i], encoded.Content[i], line); found > 0 {
			return found
		}
	}

	if encoded.Line == line {
		return original.Line
	}

	return 0
}

var faultList = regexp.MustCompile(`(v1alpha1\.Config: )?\d+ errors? occurred:`)

func (c *checker) validate(documents []config.Document, split bool) {
	warnings, err := validateAll(documents, platform(c.opts.Platform))

	for _, warning := range warnings {
		c.add(Advice, finding.Warning, "", document.Scrub(warning, c.config), "")
	}

	if err == nil {
		return
	}

	for fault := range strings.SplitSeq(faultList.ReplaceAllString(err.Error(), ""), "\n\t* ") {
		switch fault = document.Scrub(fault, c.config); {
		case fault == "":
		case split:
			c.add(NotValidated, finding.Warning, "", "Talos "+SchemaVersion+" would object, but a newer document may settle it: "+fault, askANode)
		default:
			c.add(Invalid, finding.Blocker, "", fault, "")
		}
	}
}

func validateAll(documents []config.Document, mode platform) (warnings []string, err error) {
	// Machinery dereferences sections that a config may lack.
	defer func() {
		if recover() != nil {
			err = errors.New("a required section is missing or empty")
		}
	}()

	whole, err := container.New(documents...)
	if err != nil {
		return nil, err
	}

	return whole.Validate(mode, validation.WithLocal())
}

type platform string

func (p platform) String() string        { return string(p) }
func (p platform) RequiresInstall() bool { return p == "metal" }
func (p platform) InContainer() bool     { return p == "container" }
