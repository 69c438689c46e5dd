// Package cordon says who holds a node's cordon, so that each owner lifts only its own.
package cordon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

const (
	// Annotation is set in the same write as the cordon, and names its owner.
	Annotation = "talos.daytwo.dev/cordon"

	talosAnnotation = "talos.dev/cordoned"
	formatVersion   = 1
)

// NewerFormat is the reason for leaving alone what a later release wrote on a node or a pod.
var NewerFormat = finding.Define("cordon_format", "A newer release of this collection left its mark on a node or a pod.")

// Kind is the sort of party that holds a cordon.
type Kind string

// The kinds of holder.
const (
	None    Kind = "none"
	Owned   Kind = "owned"
	Talos   Kind = "talos"
	Foreign Kind = "foreign"
)

// Holder describes a node's cordon. Owner, Version and Since are set for Owned only.
type Holder struct {
	Kind    Kind
	Owner   string
	Version int
	Since   time.Time
}

type mark struct {
	Version int       `json:"version"`
	Owner   string    `json:"owner"`
	Since   time.Time `json:"since,omitzero"`
}

// Mark is the value of Annotation for a cordon that the owner sets now.
func Mark(owner string, now time.Time) string {
	value, _ := json.Marshal(mark{Version: formatVersion, Owner: owner, Since: now.UTC().Truncate(time.Second)})

	return string(value)
}

// Of returns the holder of the node's cordon.
func Of(node *corev1.Node) Holder {
	if node == nil || !node.Spec.Unschedulable {
		return Holder{Kind: None}
	}

	if _, found := node.Annotations[talosAnnotation]; found {
		return Holder{Kind: Talos}
	}

	var m mark

	// A newer format may not decode in full, and its version is all that is needed of it.
	_ = json.Unmarshal([]byte(node.Annotations[Annotation]), &m)
	if m.Version < 1 || outlived(node) {
		return Holder{Kind: Foreign}
	}

	return Holder{Kind: Owned, Owner: m.Owner, Version: m.Version, Since: m.Since}
}

// outlived reports that the annotation is left from an earlier cordon: someone lifted that one by hand, which keeps
// the annotation, and has cordoned the node since.
func outlived(node *corev1.Node) bool {
	var wroteMark, wroteCordon bool

	for _, entry := range node.ManagedFields {
		if entry.Manager == kube.FieldManager && entry.FieldsV1 != nil {
			fields := entry.FieldsV1.GetRawBytes()
			wroteMark = wroteMark || bytes.Contains(fields, []byte(`"f:`+Annotation+`"`))
			wroteCordon = wroteCordon || bytes.Contains(fields, []byte(`"f:unschedulable"`))
		}
	}

	return wroteMark && !wroteCordon
}

// Is reports whether the owner holds the cordon.
func (h Holder) Is(owner string) bool {
	return h.Kind == Owned && h.Version == formatVersion && h.Owner == owner
}

// Err is non-nil if the cordon is of a format that this release does not know.
func (h Holder) Err() error {
	if h.Version <= formatVersion {
		return nil
	}

	return finding.Failf(NewerFormat, "the annotation %s has format %d, and this release knows format %d: upgrade the collection",
		Annotation, h.Version, formatVersion)
}

// String completes "the node is ...".
func (h Holder) String() string {
	switch h.Kind {
	case Owned:
		return fmt.Sprintf("cordoned by owner %q", h.Owner)
	case Talos:
		return "cordoned by Talos"
	case Foreign:
		return "cordoned by someone else"
	default:
		return "not cordoned"
	}
}
