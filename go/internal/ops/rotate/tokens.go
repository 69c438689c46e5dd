package rotate

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/rotation"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/configure"
)

func tokenSecret(bundle *secrets.Bundle) string {
	id, _, _ := strings.Cut(bundle.Secrets.BootstrapToken, ".")

	return "bootstrap-token-" + id
}

// awaitBootstrapToken comes before the workers' kubelets join again, which they do with that token.
func (a *action) awaitBootstrapToken(ctx context.Context, pass rotation.Pass) error {
	if pass != rotation.Swap || !a.Has(rotation.KubernetesCA, rotation.BootstrapToken) {
		return nil
	}

	return wait.Until(ctx, pollInterval, a.opts.NodeTimeout, func(ctx context.Context) (bool, string, error) {
		_, err := kube.Call(ctx, func(ctx context.Context) (*corev1.Secret, error) {
			return a.kube.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, tokenSecret(a.To), metav1.GetOptions{})
		})
		if apierrors.IsNotFound(err) {
			return false, "Talos has yet to make the Secret kube-system/" + tokenSecret(a.To), nil
		}

		return err == nil, "", err
	})
}

// deleteBootstrapToken does what Talos never does, and without which the old token would still let a kubelet in.
func (a *action) deleteBootstrapToken(ctx context.Context) error {
	if !a.Has(rotation.BootstrapToken) {
		return nil
	}

	err := kube.Retry(ctx, func(ctx context.Context) error {
		return a.kube.CoreV1().Secrets(metav1.NamespaceSystem).Delete(ctx, tokenSecret(a.From), metav1.DeleteOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil
	}

	return err
}

func (a *action) changeMachineToken(ctx context.Context, wanted []string) error {
	targets, err := a.cluster.Resolve(ctx, wanted)
	if err != nil {
		return err
	}

	if a.controlPlaneLacksToken() && len(cluster.ControlPlanes(targets)) == 0 && len(a.withoutMachineToken(targets)) > 0 {
		return finding.Failf(OutOfOrder, "the control plane must have the new machine token before any worker. Run rotate_ca again")
	}

	a.tracker.Policy.Accept = append(a.tracker.Policy.Accept, string(identity.Changed)+":"+rotation.MachineTokenSetting.Main)

	// It joins the lock that this session holds.
	disruption := a.opts.Maintenance
	disruption.Lock.Token = a.session.Token()

	applied, err := configure.Apply(ctx, a.cluster, a.tracker, targets, configure.Options{
		Layers: &configure.Layers{Sources: configure.Sources{Patches: []any{map[string]any{"machine": map[string]any{"token": a.To.TrustdInfo.Token}}}}},
		Mode:   configure.Auto, ReleaseCordon: true, BatchSize: wave.All(), TryTimeout: machineconfig.DefaultTryTimeout, Maintenance: disruption,
	})

	for _, outcome := range applied.Nodes {
		if at := slices.IndexFunc(a.nodes, func(n node) bool { return n.Name == outcome.Name }); at >= 0 && outcome.Status == maintenance.Done {
			a.done(a.nodes[at])
		}
	}

	if a.result.BackAt = applied.BackAt; err != nil {
		return err
	}

	if err := a.readNodes(ctx); err != nil || a.controlPlaneLacksToken() {
		return err
	}

	return errors.Join(cluster.Each(a.nodes, func(n node) error { return a.stageMachineToken(ctx, n) })...)
}

func (a *action) controlPlaneLacksToken() bool {
	return slices.ContainsFunc(a.nodes, func(n node) bool { return n.ControlPlane && (n.err != nil || a.NeedsMachineToken(n.state.Active)) })
}

func (a *action) withoutMachineToken(members []cluster.Member) []node {
	return slices.DeleteFunc(slices.Clone(a.nodes), func(n node) bool {
		return !slices.Contains(cluster.Names(members), n.Name) || !a.NeedsMachineToken(n.state.Active)
	})
}

// stageMachineToken is for a worker that reboots by itself before its turn. With the old token, its API would never come up.
func (a *action) stageMachineToken(ctx context.Context, n node) error {
	if n.err != nil || !a.NeedsMachineToken(n.state.Next()) {
		return n.err
	}

	staged, err := rotation.MachineTokenSetting.Set(n.state.Next(), a.To.TrustdInfo.Token)
	if err != nil {
		return err
	}

	writer := machineconfig.NewWriter(n.Name, a.cluster.Talos.Node(n.Address), a.tracker)
	writer.Guard = a.session.Renew
	writer.Hide(n.state)

	_, err = writer.Stage(ctx, n.state, staged)

	return err
}
