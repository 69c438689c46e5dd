// Package render writes the machine configs of a cluster folder as files.
package render

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/secrets"
)

// Options say which configs go where.
type Options struct {
	// Dest is empty if the configs are only to be checked.
	Dest string
	// Only names the nodes. Empty means all.
	Only        []string
	Check, Diff bool
}

// File is one node's config.
type File struct {
	Node, Path string
	Written    bool
	// Changes are against the file that was there, with Options.Diff.
	Changes []document.Change

	text []byte
}

// Run renders and judges every config before it writes any.
func Run(ctx context.Context, tracker *progress.Tracker, described *folder.Folder, bundle *secrets.Bundle, opts Options) ([]File, error) {
	nodes, err := choose(described.Present(), opts.Only)
	if err != nil {
		return nil, err
	}

	generator, err := generate.New(described, bundle)
	if err != nil {
		return nil, err
	}

	var findings []finding.Finding

	files := make([]File, len(nodes))

	for i, node := range nodes {
		config, found, err := generator.RenderChecked(node)
		if err == nil {
			files[i].text, err = config.Bytes()
		}

		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}

		files[i].Node, findings = node.Name, append(findings, append(found, generate.Validate(node, config)...)...)
	}

	if err := tracker.Judge("A config is not valid, and none was written.", findings...); err != nil || opts.Dest == "" {
		return files, err
	}

	return files, opts.write(tracker, described, files)
}

func choose(nodes []folder.Node, only []string) ([]folder.Node, error) {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}

	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, finding.Failf(finding.InvalidArgument, "only: the folder has no node %s that is present. It has %s", name, finding.Names(names))
		}
	}

	return slices.DeleteFunc(nodes, func(n folder.Node) bool { return len(only) > 0 && !slices.Contains(only, n.Name) }), nil
}

func (o Options) write(tracker *progress.Tracker, described *folder.Folder, files []File) error {
	dest, err := filepath.Abs(o.Dest)
	if err != nil {
		return err
	}

	// There a config would be read as a patch, or a node called secrets would overwrite the bundle.
	if below, err := filepath.Rel(filepath.Join(described.Dir, folder.PatchesDir), dest); described.Dir != "" && (dest == described.Dir || err == nil && filepath.IsLocal(below)) {
		return finding.Failf(finding.InvalidArgument, "dest must be a folder of its own, and not the cluster folder or one of its patches")
	}

	if err := o.keepOutOfGit(dest); err != nil {
		return err
	}

	for i := range files {
		file := &files[i]
		file.Path = filepath.Join(dest, file.Node+".yaml")

		if err := o.compare(file); err != nil {
			return err
		}

		if file.Written, err = atomicfile.Ensure(file.Path, file.text, o.Check); err != nil {
			return err
		}

		if file.Written {
			tracker.MarkChanged()
		}
	}

	for _, node := range described.Nodes {
		if path := filepath.Join(dest, node.Name+".yaml"); node.Absent && len(o.Only) == 0 && readConfig(path) != nil {
			if tracker.MarkChanged(); !o.Check {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}

	return err
}

// compare refuses to replace what is no machine config, such as a patch with a node's name.
func (o Options) compare(file *File) error {
	old, err := text.ReadRaw(file.Path, text.MachineConfig)
	if err == nil && bytes.Equal(old.Raw, file.text) {
		return nil
	}

	before := document.New()

	if !errors.Is(err, fs.ErrNotExist) && (err != nil || len(old.Raw) > 0) {
		if before = readConfig(file.Path); before == nil {
			return finding.Failf(finding.InvalidArgument, "%s exists and is no machine config, so it was left as it is. Move it away, or choose another dest", file.Path)
		}
	}

	if !o.Diff {
		return nil
	}

	after, err := document.Load(document.Source{Name: file.Path, Data: file.text})
	if err == nil {
		file.Changes = document.Diff(before, after)
	}

	return err
}

// readConfig is nil for anything but a whole machine config.
func readConfig(path string) *document.Config {
	source, err := document.ReadFile(path)
	if err != nil {
		return nil
	}

	if config, err := document.Load(source); err == nil && config.Role() != "" {
		return config
	}

	return nil
}

func (o Options) keepOutOfGit(dest string) error {
	if _, err := os.Stat(dest); o.Check || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	for dir := dest; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			_, err := atomicfile.Ensure(filepath.Join(dest, ".gitignore"), []byte("*\n"), false)

			return err
		}
	}

	return nil
}
