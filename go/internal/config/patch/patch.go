// Package patch applies strategic merge and RFC 6902 patches to machine
// configs. It gives talosctl's result, except that a repeat changes nothing.
package patch

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

// Patch is the content of one patch file: documents to merge, or lists of RFC 6902 operations.
type Patch struct {
	source document.Source
	parts  []*yaml.Node
}

// Load reads a patch in either format.
func Load(source document.Source) (Patch, error) {
	roots, err := source.Parse()
	if err != nil {
		return Patch{}, err
	}

	return Of(source, roots...)
}

// Of is Load for documents that were parsed from the source already.
func Of(source document.Source, roots ...*yaml.Node) (Patch, error) {
	if line := document.New(roots...).MaskedLine(); line > 0 {
		return Patch{}, source.Errorf(line, "holds %s in place of a secret; put the real value there", document.Mask)
	}

	patch := Patch{source: source}

	for _, root := range roots {
		switch {
		case isOperation(root):
			patch.parts = append(patch.parts, document.List(root))
		case root.Kind == yaml.SequenceNode && !slices.ContainsFunc(root.Content, isOperation):
			patch.parts = append(patch.parts, root.Content...)
		default:
			patch.parts = append(patch.parts, root)
		}
	}

	for _, part := range patch.parts {
		if err := check(source, part); err != nil {
			return Patch{}, err
		}
	}

	return patch, nil
}

func check(source document.Source, part *yaml.Node) error {
	if part.Kind == yaml.SequenceNode {
		_, err := parseOperations(source, part)

		return err
	}

	if err := document.CheckDocument(source, part); err != nil {
		return err
	}

	if directive(part) != "" && document.IDOf(part).Kind == document.V1Alpha1 {
		return source.Errorf(part.Line, "the main document cannot be deleted or replaced by a patch")
	}

	return checkDirectives(source, part)
}

// LoadAll reads patches as a playbook gives them. An entry is YAML data, text,
// or a file named as for talosctl. Operations that follow each other are one patch.
func LoadAll(entries []any) ([]Patch, error) { return LoadOption("patches", entries) }

// LoadOption is LoadAll for the entries of an option of another name.
func LoadOption(option string, entries []any) ([]Patch, error) {
	var patches []Patch

	for i := 0; i < len(entries); i++ {
		name, entry := fmt.Sprintf("%s[%d]", option, i), entries[i]

		if first := i; document.IsOperation(entry) {
			for i+1 < len(entries) && document.IsOperation(entries[i+1]) {
				i++
			}

			entry = entries[first : i+1]
		}

		source, err := sourceOf(name, entry)
		if err != nil {
			return nil, err
		}

		patch, err := Load(source)
		if err != nil {
			return nil, err
		}

		patches = append(patches, patch)
	}

	return patches, nil
}

func sourceOf(name string, entry any) (document.Source, error) {
	text, isText := entry.(string)

	path, isFile := strings.CutPrefix(text, "@")
	if !isText || (!isFile && (text == "" || strings.ContainsAny(text, "\n[{") || strings.Contains(text, ": "))) {
		return document.SourceOfData(name, entry)
	}

	return document.ReadFile(path)
}

// Result is a patched config.
type Result struct {
	Config *document.Config
	// Ignored lists the paths where an empty value did not overwrite another, as is Talos's rule.
	Ignored []string
}

// ValueIgnored is the code of Result.Findings.
var ValueIgnored = finding.Define("patch_value_ignored", "An empty value in a strategic merge patch did not overwrite the value that is there.")

// Findings warns of each empty value that a patch did not set.
func (r Result) Findings() []finding.Finding {
	var findings []finding.Finding

	for _, path := range r.Ignored {
		findings = append(findings, finding.Finding{
			Code: ValueIgnored, Severity: finding.Warning, Object: path,
			Message: "as with talosctl, an empty value or 0 in a strategic merge patch leaves the old value",
			Remedy:  "Use $patch: delete, or an RFC 6902 replace.",
		})
	}

	return findings
}

// Apply applies patches in order, and leaves the config that it was given alone.
func Apply(config *document.Config, patches []Patch) (Result, error) {
	if len(patches) == 0 {
		return Result{Config: config}, nil
	}

	var (
		roots   = config.Roots()
		ignored []string
		err     error
	)

	for _, patch := range patches {
		merger := merger{source: patch.source}

		for _, part := range patch.parts {
			if part.Kind == yaml.SequenceNode {
				err = applyOperations(patch.source, roots, part)
			} else {
				roots, err = merger.mergeDocument(roots, part)
			}

			if err != nil {
				return Result{}, err
			}
		}

		ignored = append(ignored, merger.ignored...)
	}

	return Result{Config: document.New(roots...), Ignored: ignored}, nil
}
