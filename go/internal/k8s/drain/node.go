package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"daytwo.talos/internal/base/parallel"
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
func (d *drainer) editNode(ctx context.Context, name string, known *corev1.Node, decide func(*corev1.Node) edit) (*corev1.Node, error) {
	nodes := d.client.CoreV1().Nodes()

	attempt := func(ctx context.Context) (node *corev1.Node, err error) {
		// The caller's copy is good for the first attempt only.
		node, known = known, nil

		if node == nil {
			if node, err = nodes.Get(ctx, name, metav1.GetOptions{}); err != nil {
				return nil, missingIfNotFound(name, err)
			}
		}

		change := decide(node)
		if len(change.annotations) == 0 || d.opts.Check {
			return node, nil
		}

		patch := map[string]any{"metadata": map[string]any{"resourceVersion": node.ResourceVersion, "annotations": change.annotations}}
		if change.unschedulable != nil {
			patch["spec"] = map[string]any{"unschedulable": *change.unschedulable}
		}

		body, _ := json.Marshal(patch)

		return nodes.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: kube.FieldManager})
	}

	return kube.Update(ctx, attempt)
}

func missingIfNotFound(name string, err error) error {
	if apierrors.IsNotFound(err) {
		return kubenode.Missing(name)
	}

	return err
}

func (d *drainer) getNode(ctx context.Context, name string) (*corev1.Node, error) {
	return d.editNode(ctx, name, nil, func(*corev1.Node) edit { return edit{} })
}

// cordon sets the owner's cordon unless the node has one, and with it the note, if one is given.
func (d *drainer) cordon(ctx context.Context, node *corev1.Node, n *note) error {
	var asked bool

	after, err := d.editNode(ctx, node.Name, node, func(node *corev1.Node) edit {
		change, holder := edit{annotations: map[string]any{}}, cordon.Of(node)

		if holder.Kind == cordon.None {
			asked, change.unschedulable = true, new(true)
			change.annotations[cordon.Annotation] = cordon.Mark(d.opts.Owner, time.Now())
			// What an earlier maintenance left is of no use to this one.
			change.annotations[NoteAnnotation] = nil
		}

		if n != nil && (holder.Kind == cordon.None || !n.isOn(node)) && (holder.Kind != cordon.Owned || holder.Is(d.opts.Owner)) {
			change.annotations[NoteAnnotation] = n.encode()
		}

		return change
	})

	// A write that got no answer may have been made.
	if asked && (d.opts.Check || err == nil && cordon.Of(after).Is(d.opts.Owner) || err != nil && ctx.Err() != nil) {
		d.cordoning.Lock()
		d.result.Cordoned = slices.Sorted(slices.Values(append(d.result.Cordoned, node.Name)))
		d.cordoning.Unlock()

		d.tracker.MarkChanged()
		d.tracker.Step(node.Name, "cordon")()
	}

	if err != nil {
		return fmt.Errorf("cannot cordon %s: %w", node.Name, err)
	}

	return nil
}

// liftCordon removes the owner's cordon, or the annotation that is left of it, and the owner's note if forget is set.
func (d *drainer) liftCordon(ctx context.Context, name string, known *corev1.Node, forget bool) (*corev1.Node, error) {
	var asked bool

	node, err := d.editNode(ctx, name, known, func(node *corev1.Node) edit {
		change, holder := edit{annotations: map[string]any{}}, cordon.Of(node)

		if holder.Is(d.opts.Owner) {
			asked, change.unschedulable = true, new(false)
			maps.Copy(change.annotations, d.opts.Annotations)
		}

		if _, marked := node.Annotations[cordon.Annotation]; holder.Is(d.opts.Owner) || marked && holder.Kind == cordon.None {
			change.annotations[cordon.Annotation] = nil
		}

		if forget && d.ownsNote(node) {
			change.annotations[NoteAnnotation] = nil
		}

		return change
	})

	if asked && err == nil {
		d.result.Uncordoned = append(d.result.Uncordoned, name)
		d.tracker.MarkChanged()
		d.tracker.Step(name, "uncordon")()
	}

	return node, err
}

func (d *drainer) ownsNote(node *corev1.Node) bool {
	n, err := readNote(node)

	return err == nil && !n.empty() && n.Owner == d.opts.Owner
}

// replaceNote rewrites or removes the owner's note. That is bookkeeping, and no change.
func (d *drainer) replaceNote(ctx context.Context, name string, known *corev1.Node, n *note) error {
	_, err := d.editNode(ctx, name, known, func(node *corev1.Node) edit {
		if !d.ownsNote(node) || n.isOn(node) {
			return edit{}
		}

		return edit{annotations: map[string]any{NoteAnnotation: n.encode()}}
	})

	return err
}

// narrowNotes leaves in the notes only the workloads that wait for the nodes, so that nothing else can hold up the
// uncordon.
func (d *drainer) narrowNotes(ctx context.Context, p *plan, nodes *kube.Mirror[*corev1.Node], waiting map[workload.Ref]int) error {
	var group parallel.Group

	group.SetLimit(maxInFlight)

	for name, n := range p.notes {
		if n.empty() {
			continue
		}

		narrowed := &note{Version: noteVersion, Owner: n.Owner, Workloads: slices.Clone(n.Workloads)}
		for i, e := range narrowed.Workloads {
			narrowed.Workloads[i].Waiting = waiting[e.Ref]
		}

		narrowed.Workloads = slices.DeleteFunc(narrowed.Workloads, func(e expectation) bool { return e.Waiting == 0 })

		known, _ := nodes.Get("", name)

		group.Go(func() error { return d.replaceNote(ctx, name, known, narrowed) })
	}

	return group.Wait()
}
