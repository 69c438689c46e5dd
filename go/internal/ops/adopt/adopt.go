// Package adopt describes a running cluster as a folder, which renders the configs that its nodes have.
package adopt

import (
	"fmt"
	"path"
	"slices"
	"testing/fstest"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/config/secrets"
)

// The findings of an adoption.
var (
	NotAdopted   = finding.Define("not_adopted", "A folder cannot describe the cluster as it is now, so none was written.")
	FolderExists = finding.Define("folder_exists", "The folder has a description or patches already, and they are not those of the cluster.")
)

// Node is a machine and the config that it runs.
type Node struct {
	cluster.Node

	Config *document.Config
}

// File is one file of a folder.
type File struct {
	// Path is from the folder, with slashes.
	Path string
	Text []byte
	// Secret says that it is to be kept as the bundle is.
	Secret bool
}

// Describe returns the patches, and last of all cluster.yaml. The first node must be of the control plane.
// Kubernetes is the version that the cluster runs, which a config need not name.
func Describe(nodes []Node, bundle *secrets.Bundle, kubernetes version.Version) ([]File, error) {
	described := describe(nodes, kubernetes)

	var err error
	if described.Contract, err = nearestContract(described, nodes, bundle); err != nil {
		return nil, err
	}

	generator, err := generate.New(described, bundle)
	if err != nil {
		return nil, err
	}

	members := make([]*member, len(nodes))

	for i, node := range nodes {
		if members[i], err = newMember(generator, node, described.Nodes[i]); err != nil {
			return nil, err
		}

		described.Nodes[i] = members[i].described
	}

	formPools(described.Nodes)

	for i := range members {
		members[i].described.Pool = described.Nodes[i].Pool
	}

	files, err := patchFiles(arrange(members))
	if err != nil {
		return nil, err
	}

	text, err := encode(described)

	return append(files, File{Path: folder.DescriptionFile, Text: text}), err
}

// nearestContract is the form that takes the fewest edits. Nothing on a node names it, and of equal ones the newest is taken.
func nearestContract(described *folder.Folder, nodes []Node, bundle *secrets.Bundle) (best version.Version, err error) {
	samples := []int{0}
	if worker := slices.IndexFunc(nodes, func(n Node) bool { return !n.ControlPlane }); worker >= 0 {
		samples = append(samples, worker)
	}

	oldest := slices.MinFunc(nodes, func(a, b Node) int { return a.Version.Compare(b.Version) }).Version
	trial, fewest := *described, -1

	for minor := min(oldest.Minor, folder.NewestContract); minor >= folder.OldestContract; minor-- {
		trial.Contract = version.Version{Major: 1, Minor: minor}

		generator, err := generate.New(&trial, bundle)
		if err != nil {
			return best, err
		}

		edits := 0

		for _, i := range samples {
			m, err := newMember(generator, nodes[i], described.Nodes[i])
			if err != nil {
				return best, err
			}

			edits += len(m.edits)
		}

		if fewest < 0 || edits < fewest {
			best, fewest = trial.Contract, edits
		}
	}

	return best, nil
}

// newMember works out a node's edits. A key of the description stays only if it saves more edits than it causes.
func newMember(generator *generate.Generator, node Node, described folder.Node) (*member, error) {
	withoutTaints := described
	withoutTaints.Taints = nil

	var best *member

	for _, candidate := range []folder.Node{described, withoutTaints} {
		base, err := generator.Unpatched(candidate)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", node.Name, err)
		}

		m := &member{Node: node, described: candidate, base: base, target: unfinished(generator, candidate, node.Config, base)}
		m.edits = patch.Edits(m.base, m.target)

		if best == nil || len(m.edits) <= len(best.edits) {
			best = m
		}

		if described.Taints == nil {
			break
		}
	}

	return best, nil
}

// Load reads files as the folder that they would be in dir.
func Load(dir string, files []File) (*folder.Folder, error) {
	const root = "folder"

	memory := fstest.MapFS{}
	for _, file := range files {
		memory[path.Join(root, file.Path)] = &fstest.MapFile{Data: file.Text}
	}

	loaded, err := folder.Load(folder.Source{Dir: root, FS: memory})
	if err != nil {
		return nil, finding.Failf(NotAdopted, "The cluster cannot be described, and nothing was written: %w", err)
	}

	loaded.Dir = dir

	return loaded, nil
}
