package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/k8s/kubenode"
)

// An edit changes a node's annotations, where nil removes one, and its cordon if that is set.
type edit struct {
	annotations   map[string]any
	unschedulable *bool
}

// editNode applies what decide makes of the node, and returns the node as it then is. The write holds only if the
// node is unchanged since decide saw it; after a conflict or a lost reply, the node is read and judged again.
func (j *job) editNode(ctx context.Context, name string, known *corev1.Node, decide func(*corev1.Node) edit) (*corev1.Node, error) {
	nodes := j.client.CoreV1().Nodes()

	attempt := func(ctx context.Context) (node *corev1.Node, err error) {
		if node, known = known, nil; node == nil {
			if node, err = nodes.Get(ctx, name, metav1.GetOptions{}); err != nil {
				return nil, err
			}
		}

		change := decide(node)
		if len(change.annotations) == 0 || j.opts.Check {
			return node, nil
		}

		patch := map[string]any{"metadata": map[string]any{"resourceVersion": node.ResourceVersion, "annotations": change.annotations}}
		if change.unschedulable != nil {
			patch["spec"] = map[string]any{"unschedulable": *change.unschedulable}
		}

		body, _ := json.Marshal(patch)

		return nodes.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: kube.FieldManager})
	}

	for {
		node, err := kube.Call(ctx, attempt)

		switch {
		case apierrors.IsNotFound(err):
			return nil, kubenode.Missing(name)
		case !apierrors.IsConflict(err):
			return node, err
		}
	}
}

func (j *job) getNode(ctx context.Context, name string) (*corev1.Node, error) {
	return j.editNode(ctx, name, nil, func(*corev1.Node) edit { return edit{} })
}

// cordon sets the owner's cordon unless the node has one, and with it the note, if one is given.
func (j *job) cordon(ctx context.Context, node *corev1.Node, n *note) error {
	var asked bool

	after, err := j.editNode(ctx, node.Name, node, func(node *corev1.Node) edit {
		change, holder := edit{annotations: map[string]any{}}, cordon.Of(node)

		if holder.Kind == cordon.None {
			asked, change.unschedulable = true, new(true)
			change.annotations[cordon.Annotation] = cordon.Mark(j.opts.Owner, time.Now())
			// What an earlier maintenance left is of no use to this one.
			change.annotations[NoteAnnotation] = nil
		}

		if n != nil && (holder.Kind == cordon.None || !n.isOn(node)) && (holder.Kind != cordon.Owned || holder.Is(j.opts.Owner)) {
			change.annotations[NoteAnnotation] = n.encode()
		}

		return change
	})

	// A write that got no answer may have been made.
	if asked && (j.opts.Check || err == nil && cordon.Of(after).Is(j.opts.Owner) || err != nil && ctx.Err() != nil) {
		j.result.Cordoned = append(j.result.Cordoned, node.Name)
		j.tracker.MarkChanged()
		j.tracker.Step(node.Name, "cordon")()
	}

	if err != nil {
		return fmt.Errorf("cannot cordon %s: %w", node.Name, err)
	}

	return nil
}

// lift removes the owner's cordon, or the annotation that is left of it, and the owner's note if forget is set.
func (j *job) lift(ctx context.Context, name string, known *corev1.Node, forget bool) (*corev1.Node, error) {
	var asked bool

	node, err := j.editNode(ctx, name, known, func(node *corev1.Node) edit {
		change, holder := edit{annotations: map[string]any{}}, cordon.Of(node)

		if holder.Is(j.opts.Owner) {
			asked, change.unschedulable = true, new(false)
		}

		if _, marked := node.Annotations[cordon.Annotation]; holder.Is(j.opts.Owner) || marked && holder.Kind == cordon.None {
			change.annotations[cordon.Annotation] = nil
		}

		if forget && j.ownsNote(node) {
			change.annotations[NoteAnnotation] = nil
		}

		return change
	})

	if asked && err == nil {
		j.result.Uncordoned = append(j.result.Uncordoned, name)
		j.tracker.MarkChanged()
		j.tracker.Step(name, "uncordon")()
	}

	return node, err
}

func (j *job) ownsNote(node *corev1.Node) bool {
	n, err := readNote(node)

	return err == nil && !n.empty() && n.Owner == j.opts.Owner
}

// replaceNote rewrites or removes the owner's note. That is bookkeeping, and no change.
func (j *job) replaceNote(ctx context.Context, name string, n *note) error {
	_, err := j.editNode(ctx, name, nil, func(node *corev1.Node) edit {
		if !j.ownsNote(node) || n.isOn(node) {
			return edit{}
		}

		return edit{annotations: map[string]any{NoteAnnotation: n.encode()}}
	})

	return err
}

// narrowNotes leaves in the notes only the workloads that wait for the nodes, so that nothing else can hold up the
// uncordon.
func (j *job) narrowNotes(ctx context.Context, p *plan, waiting map[workload.Ref]int) error {
	for name, n := range p.notes {
		if n.empty() {
			continue
		}

		narrowed := &note{Version: noteVersion, Owner: n.Owner, Workloads: slices.Clone(n.Workloads)}
		for i, e := range narrowed.Workloads {
			narrowed.Workloads[i].Waiting = waiting[e.Ref]
		}

		narrowed.Workloads = slices.DeleteFunc(narrowed.Workloads, func(e expectation) bool { return e.Waiting == 0 })

		if err := j.replaceNote(ctx, name, narrowed); err != nil {
			return err
		}
	}

	return nil
}
