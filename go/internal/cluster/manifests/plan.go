package manifests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
)

// Scope says whose manifests are applied.
type Scope string

// The scopes.
const (
	None  Scope = "none"
	Talos Scope = "talos"
	All   Scope = "all"
)

// Options says what may be touched.
type Options struct {
	Scope Scope
	// TakeOver names objects to apply whoever wrote their manifest and whoever owns them.
	TakeOver []string
	Prune    bool
}

// Actions on an object.
const (
	Create = "create"
	Update = "update"
	Prune  = "prune"
	Leave  = "leave"
)

// Change is an object that is not as the manifests have it.
type Change struct {
	Object   string `json:"object" doc:"Its kind, namespace and name."`
	Manifest string `json:"manifest" doc:"The manifest that has it. Empty if none does any more."`
	Action   string `json:"action" doc:"V(create), V(update), V(prune) or V(leave)."`
	Owner    string `json:"owner" doc:"The other manager that owns it, if there is one."`

	// Before and After are nil where there is no object.
	Before *unstructured.Unstructured `json:"-"`
	After  *unstructured.Unstructured `json:"-"`

	own     bool
	desired *unstructured.Unstructured
	// inventoryKey is its entry in Talos's inventory.
	inventoryKey string
	findings     []finding.Finding
}

// Plan is all that differs.
type Plan []Change

// Acting leaves out what is left alone.
func (p Plan) Acting() Plan {
	return slices.DeleteFunc(slices.Clone(p), func(c Change) bool { return c.Action == Leave })
}

// Findings say what is left alone, and why.
func (p Plan) Findings() (findings []finding.Finding) {
	for _, change := range p {
		findings = append(findings, change.findings...)
	}

	return findings
}

// Compare has the API server work out, in dry runs, what applying the manifests would change.
// Others are the manifests of the other control plane nodes, whose objects are not orphans.
func Compare(ctx context.Context, client *kube.Client, manifests, others []Manifest, opts Options) (Plan, error) {
	if opts.Scope == None {
		return nil, nil
	}

	api, err := discover(ctx, client)
	if err != nil {
		return nil, err
	}

	var wanted []Change

	for _, manifest := range manifests {
		for _, object := range manifest.Objects {
			desired := api.placed(object)

			// Talos keeps the first of two objects with one name.
			if !slices.ContainsFunc(wanted, func(c Change) bool { return c.Object == Name(desired) }) {
				wanted = append(wanted, Change{Object: Name(desired), Manifest: manifest.Name, own: manifest.Own, desired: desired})
			}
		}
	}

	for _, name := range opts.TakeOver {
		if !slices.ContainsFunc(wanted, func(c Change) bool { return c.Object == name }) {
			return nil, finding.Failf(finding.InvalidArgument, "take_over: no bootstrap manifest has %q. Name it as the findings do, like %s", name, Proxy)
		}
	}

	var changes []*Change
	for i := range wanted {
		changes = append(changes, &wanted[i])
	}

	if err := errors.Join(cluster.Each(changes, func(change *Change) error { return api.compare(ctx, change, opts) })...); err != nil {
		return nil, err
	}

	orphans, err := api.orphans(ctx, slices.Concat(manifests, others), opts)

	return append(slices.DeleteFunc(wanted, func(c Change) bool { return c.Action == "" }), orphans...), err
}

// compare fills the change in. Its action stays empty if the object is up to date.
func (s server) compare(ctx context.Context, change *Change, opts Options) error {
	err := s.foresee(ctx, change)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("cannot compare %s with its manifest: %w", change.Object, err)
	}

	taken := slices.Contains(opts.TakeOver, change.Object)

	switch {
	case err == nil && same(change.Before, change.After):
	case !taken && change.Owner != "":
		change.leave(Foreign, "If Talos should own it again, name it under take_over.",
			"it differs from the manifest %s, but it is managed by %s, so it is left alone.", change.Manifest, change.Owner)
	case !taken && !change.own && opts.Scope != All:
		change.leave(LeftAlone, "To apply your inline and extra manifests too, set manifests: all.",
			"it is not as the manifest %s has it, and is left alone.", change.Manifest)
	case err != nil:
		change.leave(Rejected, "Correct the manifest, or bring the object up to date by hand.", "it cannot be applied from the manifest %s: %s.", change.Manifest, err)
	case change.Before == nil:
		change.Action = Create
	default:
		change.Action = Update
	}

	return nil
}

func (s server) foresee(ctx context.Context, change *Change) (err error) {
	if change.Before, err = s.live(ctx, change.desired); err != nil {
		return err
	}

	if change.Before != nil {
		change.Owner = Owner(change.Before, change.desired)
		keepInventoryMark(change.Before, change.desired)
	}

	if change.After, err = s.apply(ctx, change.desired, false, metav1.DryRunAll); !apierrors.IsConflict(err) || change.Before == nil {
		return err
	}

	managers, scaled := Conflicts(err)
	change.Owner = cmp.Or(change.Owner, strings.Join(managers, " and "))

	if replicas, found, _ := unstructured.NestedInt64(change.Before.Object, "spec", "replicas"); found && scaled {
		_ = unstructured.SetNestedField(change.desired.Object, replicas, "spec", "replicas") // The conflict shows that it has a spec.
	}

	change.After, err = s.apply(ctx, change.desired, true, metav1.DryRunAll)

	return err
}

func (c *Change) leave(code finding.Code, remedy, format string, args ...any) {
	c.Action = Leave
	c.findings = []finding.Finding{{Code: code, Severity: finding.Warning, Object: c.Object, Message: fmt.Sprintf(format, args...), Remedy: remedy}}
}
