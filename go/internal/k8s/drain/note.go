package drain

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const (
	// NoteAnnotation holds, on a Node, what its drain and its uncordon have yet to wait for.
	NoteAnnotation = "talos.daytwo.dev/awaited"

	noteVersion = 1
)

// A note is the value of NoteAnnotation. It is written with the cordon, because afterwards nobody can tell a workload that the drain has hurt from one
// that was broken before.
type note struct {
	Version   int           `json:"version"`
	Owner     string        `json:"owner"`
	Workloads []expectation `json:"workloads,omitempty"`
	// Volumes gives the claim of each persistent volume that should detach.
	Volumes map[string]string `json:"volumes,omitempty"`
}

// An expectation is a workload that was healthy before the drain.
type expectation struct {
	workload.Ref

	Ready int `json:"ready"`
	// Waiting counts the pods that cannot be Ready until the node is back.
	Waiting int `json:"waiting,omitempty"`
}

// readNote returns the node's note, which is empty if there is none.
func readNote(node *corev1.Node) (*note, error) {
	var n note

	err := json.Unmarshal([]byte(node.Annotations[NoteAnnotation]), &n)

	switch {
	case n.Version > noteVersion:
		return nil, finding.Failf(cordon.NewerFormat, "the annotation %s of node %s has format %d, and this release knows format %d: upgrade the collection",
			NoteAnnotation, node.Name, n.Version, noteVersion)
	case err != nil:
		return &note{}, nil //nolint:nilerr // A damaged note only shortens a wait.
	default:
		return &n, nil
	}
}

func (n *note) empty() bool { return n == nil || len(n.Workloads)+len(n.Volumes) == 0 }

// encode is the annotation's value in a merge patch, where nil removes it.
func (n *note) encode() any {
	if n.empty() {
		return nil
	}

	value, _ := json.Marshal(n)

	return string(value)
}

// isOn reports whether the node has just this note.
func (n *note) isOn(node *corev1.Node) bool {
	stored, found := node.Annotations[NoteAnnotation]
	if !found {
		return n.empty()
	}

	return n.encode() == stored
}

func (n *note) addVolume(volume, claim string) {
	if n.Volumes == nil {
		n.Volumes = map[string]string{}
	}

	n.Volumes[volume] = claim
}

func (n *note) merge(earlier *note) {
	for _, old := range earlier.Workloads {
		if i := slices.IndexFunc(n.Workloads, func(e expectation) bool { return e.Ref == old.Ref }); i < 0 {
			n.Workloads = append(n.Workloads, old)
		} else {
			n.Workloads[i].Waiting = max(n.Workloads[i].Waiting, old.Waiting)
		}
	}

	slices.SortFunc(n.Workloads, func(a, b expectation) int { return workload.Compare(a.Ref, b.Ref) })

	for volume, claim := range earlier.Volumes {
		n.addVolume(volume, claim)
	}
}
