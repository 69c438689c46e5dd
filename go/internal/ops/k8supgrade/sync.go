package k8supgrade

import (
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/manifests"
)

// Talos renders its manifests anew within moments of a change.
const renderPause = 200 * time.Millisecond

// foreseeManifests compares the cluster with the manifests as they will be at the end.
func (r *run) foreseeManifests(ctx context.Context) (manifests.Plan, error) {
	if r.opts.Manifests.Scope == manifests.None {
		return nil, nil
	}

	rendered, err := manifests.Read(ctx, r.node(r.renderer().Name))
	if err != nil {
		return nil, err
	}

	if image := manifests.ProxyImage(rendered); image != "" {
		manifests.ForeseeProxyImage(rendered, Proxy.Retag(image, r.opts.Version))
	}

	return r.compareManifests(ctx, rendered)
}

func (r *run) compareManifests(ctx context.Context, rendered []manifests.Manifest) (manifests.Plan, error) {
	var others []manifests.Manifest

	for _, member := range cluster.ControlPlanes(r.Members) {
		if member.Name == r.renderer().Name {
			continue
		}

		theirs, err := manifests.Read(ctx, r.node(member.Name))
		if err != nil {
			return nil, err
		}

		others = append(others, theirs...)
	}

	return manifests.Compare(ctx, r.client, rendered, others, r.opts.Manifests)
}

// syncManifests applies the manifests once they show the hop's kube-proxy, and waits for the new pods.
func (r *run) syncManifests(ctx context.Context, hop Hop) error {
	if r.opts.Manifests.Scope == manifests.None {
		return nil
	}

	rendered, err := r.awaitRendering(ctx, hop)
	if err != nil {
		return err
	}

	plan, err := r.compareManifests(ctx, rendered)
	if err == nil {
		err = r.session.Renew()
	}

	if err != nil {
		return err
	}

	r.tracker.Report(plan.Findings()...)

	applied, err := plan.Apply(ctx, r.client, r.tracker)
	if err != nil || len(applied) == 0 {
		return err
	}

	if r.bystanderDown {
		r.tracker.Report(finding.Finding{
			Code: RolloutStalls, Severity: finding.Warning, Remedy: "Check them with kubectl rollout status once that node is back or deleted.",
			Message: "a node that was left out is not Ready, so the rollouts of the bootstrap manifests were not waited for.",
		})

		return nil
	}

	// A DaemonSet replaces its pods one node at a time.
	bounded, cancel := wait.WithTimeout(ctx, r.opts.ComponentTimeout+time.Duration(len(r.Members))*r.opts.ComponentTimeout/10)
	defer cancel()

	return applied.AwaitRollouts(bounded, r.client, r.tracker)
}

func (r *run) awaitRendering(ctx context.Context, hop Hop) ([]manifests.Manifest, error) {
	node := r.renderer().Name
	moved := slices.ContainsFunc(hop.Moves, func(m Move) bool { return m.Component == Proxy && m.Node == node })

	var rendered []manifests.Manifest

	err := wait.Until(ctx, renderPause, r.opts.ComponentTimeout, func(ctx context.Context) (done bool, state string, err error) {
		rendered, err = manifests.Read(ctx, r.node(node))
		image := manifests.ProxyImage(rendered)

		return !moved || image == "" || version.OfImage(image) == hop.to, "they have " + image, err
	})
	if err != nil {
		return nil, fmt.Errorf("the manifests of %s were not seen to follow its config: %w", node, err)
	}

	return rendered, nil
}
