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
	"daytwo.talos/internal/k8s/forecast/workload"
	"daytwo.talos/internal/ops/removal"
)

const (
	// A machine that is down cannot be watched, nor can etcd's membership.
	lookInterval = time.Second
	// A stop condition has to last this long, so that an election or a restart of apid does not end the run.
	stopPatience = 5 * time.Second
)

func (r *Run) look(ctx context.Context) (Sight, error) {
	view, err := removal.Look(ctx, r.cluster)
	if err != nil || !view.Etcd.HasQuorum() {
		return Sight{View: view}, err
	}

	journal := r.journal
	sight := Sight{View: view, Machine: r.cluster.Inspect(ctx, journal.member())}

	if sight.Machine.Err == nil {
		// Without its identity, nothing can be said of a machine.
		if sight.Installation, sight.Machine.Err = wipe.Installation(ctx, r.cluster.Talos.Node(journal.Address)); sight.Installation == "" {
			sight.Machine.Err = cmp.Or(sight.Machine.Err, fmt.Errorf("%s has no identity yet", journal.Address))
		}
	}

	sight.Unconfigured = sight.Machine.Err != nil && talos.InMaintenance(ctx, journal.Address)

	vital := slices.DeleteFunc(slices.Clone(view.Nodes), func(m cluster.Member) bool {
		return m.Name == journal.Name || !m.ControlPlane && !slices.Contains(journal.Storage, m.Name)
	})

	for i, err := range cluster.Each(vital, func(m cluster.Member) error {
		_, err := cluster.ReadStatus(ctx, r.cluster.Talos.Node(m.Address))

		return err
	}) {
		if err != nil {
			sight.Silent = append(sight.Silent, vital[i].Name)
		}
	}

	return sight, ctx.Err()
}

// watch looks until nothing is awaited, and fails on a stop condition that lasts.
func (r *Run) watch(ctx context.Context, headline string, judge func(Sight) (findings []finding.Finding, awaited string)) (Sight, error) {
	var (
		blockedSince time.Time
		said         string
	)

	for ; ; wait.Pause(ctx, lookInterval) {
		sight, err := r.look(ctx)
		if ctx.Err() != nil {
			return sight, fmt.Errorf("%s The wait ended (%w): %s. A rerun goes on from here", headline, ctx.Err(), cmp.Or(said, "the cluster had not answered"))
		}

		if err != nil {
			return sight, err
		}

		// The look has sat out an election already.
		if !sight.Etcd.HasQuorum() {
			return sight, r.tracker.Judge(headline, sight.Etcd.FinallyLost())
		}

		findings, awaited := judge(sight)
		blocked := len(finding.Blockers(r.tracker.Policy.Apply(findings))) > 0

		switch {
		case !blocked && awaited == "", blocked && !blockedSince.IsZero() && time.Since(blockedSince) > stopPatience:
			return sight, r.tracker.Judge(headline, findings...)
		case !blocked:
			blockedSince = time.Time{}
		case blockedSince.IsZero():
			blockedSince = time.Now()
		}

		if awaited != said && awaited != "" {
			said = awaited
			r.tracker.Sayf("%s: %s", r.journal.Name, awaited)
		}
	}
}

// storageApps are the values of the label app on the pods that keep replicated storage on their node.
const storageApps = "app in (rook-ceph-osd,rook-ceph-mon,longhorn-manager,io-engine)"

// storageNodes lists the nodes that hold a volume of their own, or a part of a replicated one.
func (r *Run) storageNodes(ctx context.Context, members []cluster.Member) ([]string, error) {
	volumes, err := removal.Volumes(ctx, r.kube)
	if err != nil {
		return nil, err
	}

	pods, err := r.pods(ctx, storageApps)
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
