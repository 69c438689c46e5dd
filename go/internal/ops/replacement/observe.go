package replacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/operators"
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/ops/removal"
)

const (
	// A machine that is down cannot be watched, nor can etcd's membership.
	pollInterval = time.Second
	// A stop condition has to last this long, so that an election or a restart of apid does not end the run.
	blockerGrace = 5 * time.Second
)

func (r *Run) observe(ctx context.Context) (State, error) {
	current, err := removal.Observe(ctx, r.cluster)
	if err != nil || !current.Etcd.HasQuorum() {
		return State{ClusterState: current}, err
	}

	journal := r.journal
	state := State{ClusterState: current, Machine: r.cluster.Inspect(ctx, journal.member())}

	if state.Machine.Err == nil {
		// Without its identity, nothing can be said of a machine.
		state.Installation, state.Machine.Err = wipe.Installation(ctx, r.cluster.Talos.Node(journal.Address))
		if state.Installation == "" {
			state.Machine.Err = cmp.Or(state.Machine.Err, fmt.Errorf("%s has no identity yet", journal.Address))
		}
	}

	state.Unconfigured = state.Machine.Err != nil && talos.InMaintenance(ctx, journal.Address)

	critical := slices.DeleteFunc(slices.Clone(current.Nodes), func(m cluster.Member) bool {
		return m.Name == journal.Name || !m.ControlPlane && !slices.Contains(journal.Storage, m.Name)
	})

	for i, err := range cluster.Each(critical, func(m cluster.Member) error {
		_, err := cluster.ReadStatus(ctx, r.cluster.Talos.Node(m.Address))

		return err
	}) {
		if err != nil {
			state.Silent = append(state.Silent, critical[i].Name)
		}
	}

	return state, ctx.Err()
}

// poll observes until nothing is awaited, and fails on a blocker that lasts.
func (r *Run) poll(ctx context.Context, headline string, judge func(State) (findings []finding.Finding, awaited string)) (State, error) {
	var (
		state        State
		findings     []finding.Finding
		blockedSince time.Time
		said         string
		failure      error
	)

	err := wait.Until(ctx, pollInterval, 0, func(ctx context.Context) (_ bool, awaited string, _ error) {
		// The clients have waited for connect_timeout already, so an API that is still down ends the wait too.
		state, failure = r.observe(ctx)
		if failure != nil {
			return ctx.Err() == nil, said, nil //nolint:nilerr // The failure is returned below.
		}

		// Observing has waited out any election.
		if !state.Etcd.HasQuorum() {
			findings = []finding.Finding{state.Etcd.FinallyLost()}

			return ctx.Err() == nil, said, nil
		}

		findings, awaited = judge(state)
		if awaited != said && awaited != "" {
			said = awaited
			r.tracker.Sayf("%s: %s", r.journal.Name, awaited)
		}

		if !r.tracker.Policy.Blocks(findings...) {
			blockedSince = time.Time{}

			return awaited == "", awaited, nil
		}

		if blockedSince.IsZero() {
			blockedSince = time.Now()
		}

		return time.Since(blockedSince) > blockerGrace, awaited, nil
	})

	switch {
	case err != nil:
		return state, fmt.Errorf("%s The wait ended: %w. A rerun goes on from here", headline, err)
	case failure != nil:
		return state, failure
	default:
		return state, r.tracker.Judge(headline, findings...)
	}
}

// storageNodes lists the nodes that hold a volume of their own, or a part of a replicated one.
func (r *Run) storageNodes(ctx context.Context, members []cluster.Member) ([]string, error) {
	volumes, err := removal.Volumes(ctx, r.kube)
	if err != nil {
		return nil, err
	}

	pods, err := r.pods(ctx, operators.StoragePods)
	if err != nil {
		return nil, err
	}

	var (
		nodes   []*corev1.Node
		storage []string
	)

	for _, member := range members {
		if member.Object != nil {
			nodes = append(nodes, member.Object)
		}
	}

	homes := map[string]bool{}
	for i := range volumes {
		homes[forecast.HomeOf(&volumes[i], nodes)] = true
	}

	for _, node := range nodes {
		if homes[node.Name] || slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node.Name }) {
			storage = append(storage, node.Name)
		}
	}

	return storage, nil
}

func (r *Run) pods(ctx context.Context, selector string) ([]*corev1.Pod, error) {
	return kube.Call(ctx, func(ctx context.Context) ([]*corev1.Pod, error) {
		pods, _, err := kube.List(ctx, r.kube.CoreV1().Pods("").List, metav1.ListOptions{LabelSelector: selector}, func(pod *corev1.Pod) bool {
			workload.Trim(pod)

			return true
		})

		return pods, err
	})
}
