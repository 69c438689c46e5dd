package folder

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// patchReader reads each patch once, however many nodes get it.
type patchReader struct {
	source Source
	d      *description

	files  map[string]patchFile
	inline map[*yaml.Node]patchFile
	bytes  int
}

// patchFile is a patch, a template of one, or why it is neither.
type patchFile struct {
	patch    patch.Patch
	template *template.Template
	err      error
}

func newPatchReader(source Source, d *description) *patchReader {
	return &patchReader{source: source, d: d, files: map[string]patchFile{}, inline: map[*yaml.Node]patchFile{}}
}

// attach gives each node the patches of its levels, and then those that its key names.
func (r *patchReader) attach(keyed map[string][]value) error {
	found, err := findPatches(r.source, r.d)
	if err != nil {
		return err
	}

	var mistakes []error

	for i, node := range r.d.Nodes {
		if !node.Absent {
			r.d.Nodes[i].Patches, err = r.patchesOf(node, found, keyed[node.Name])
			mistakes = append(mistakes, err)
		}
	}

	for _, file := range found.strays {
		if !r.isNamed(file.path) {
			mistakes = append(mistakes, file.err)
		}
	}

	return errors.Join(mistakes...)
}

// isNamed reports whether a key names the file, even one of a pool that is empty today.
func (r *patchReader) isNamed(path string) bool {
	names := func(s settings) bool {
		return slices.ContainsFunc(s.patches, func(entry value) bool { return r.pathIn(entry) == path })
	}

	_, named := r.files[path]
	named = named || names(r.d.defaults)

	for _, p := range r.d.pools {
		named = named || names(p.settings)
	}

	for _, n := range r.d.nodes {
		named = named || names(n.settings)
	}

	return named
}

// Levels lists the folders below patches/ that apply to the node, in their order.
func (n Node) Levels() []string {
	levels := []string{AllDir, WorkerDir}
	if n.ControlPlane {
		levels[1] = ControlPlaneDir
	}

	if n.Pool != "" {
		levels = append(levels, PoolDir+"/"+n.Pool)
	}

	return append(levels, NodeDir+"/"+n.Name)
}

func (r *patchReader) patchesOf(node Node, found layout, keyed []value) (patches []patch.Patch, err error) {
	var files []patchFile

	for _, level := range node.Levels() {
		for _, path := range found.levels[level] {
			files = append(files, r.file(path))
		}
	}

	for _, entry := range keyed {
		files = append(files, r.entry(entry))
	}

	for _, file := range files {
		if file.err == nil && file.template != nil {
			file.patch, file.err = r.execute(file.template, node)
		}

		patches, err = append(patches, file.patch), errors.Join(err, file.err)
	}

	return patches, err
}

// pathIn is the file that an entry of a key patches names, or empty if the entry is the patch itself.
func (r *patchReader) pathIn(entry value) string {
	given, err := entry.text()
	if err != nil || given == "" || strings.ContainsAny(given, "\n[{") || strings.Contains(given, ": ") {
		return ""
	}

	path := strings.ReplaceAll(strings.TrimPrefix(given, "@"), `\`, "/")
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}

	return filepath.Join(r.source.Dir, path)
}

func (r *patchReader) entry(entry value) patchFile {
	if path := r.pathIn(entry); path != "" {
		if _, err := r.source.stat(path); err != nil {
			return patchFile{err: entry.errorf("%s cannot be read: %v", path, cause(err))}
		}

		return r.file(path)
	}

	file, read := r.inline[entry.node]
	if read {
		return file
	}

	if entry.node.Kind == yaml.ScalarNode {
		file.patch, file.err = loadPatch(document.Source{Name: entry.where() + ": the text of " + entry.path, Data: []byte(document.Scalar(entry.node))})
	} else {
		file.patch, file.err = patch.Of(*entry.source, entry.node)
	}

	r.inline[entry.node] = file

	return file
}

func (r *patchReader) file(path string) patchFile {
	file, read := r.files[path]
	if read {
		return file
	}

	var source document.Source

	if file.err = r.count(0); file.err == nil {
		source, file.err = r.source.read(path)
	}

	switch file.err = errors.Join(file.err, r.count(len(source.Data))); {
	case file.err != nil:
	case strings.HasSuffix(strings.ToLower(path), ".tpl"):
		file.template, file.err = parseTemplate(source)
	default:
		file.patch, file.err = loadPatch(source)
	}

	r.files[path] = file

	return file
}

func (r *patchReader) count(bytes int) error {
	if r.bytes += bytes; r.bytes > MostPatchBytes {
		return finding.Failf(finding.InvalidArgument, "the patches together are larger than the limit of %d MiB", MostPatchBytes>>20)
	}

	return nil
}

// storeReference is a value that topf would fetch with vals. Taken as it is, it would become a node's password.
var storeReference = regexp.MustCompile(`^(secret)?ref\+\w+://`)

func loadPatch(source document.Source) (patch.Patch, error) {
	roots, err := source.Parse()
	if err != nil {
		return patch.Patch{}, err
	}

	if line := lineOfReference(document.List(roots...)); line > 0 {
		return patch.Patch{}, source.Errorf(line, "refers to a secret store, and rendering is offline. Put the value there, and encrypt the file with sops or ansible-vault")
	}

	return patch.Of(source, roots...)
}

func lineOfReference(node *yaml.Node) int {
	if storeReference.MatchString(node.Value) {
		return node.Line
	}

	for _, child := range node.Content {
		if line := lineOfReference(child); line > 0 {
			return line
		}
	}

	return 0
}
