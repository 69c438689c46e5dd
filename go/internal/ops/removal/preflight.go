package removal

import (
	"context"
	"maps"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/kubenode"
)

// NodePlan is one node's removal, judged.
type NodePlan struct {
	Target

	// Workloads are those that have pods to lose on it.
	Workloads []string

	// dead is set if its kubelet is gone, or not Ready.
	dead     bool
	findings []finding.Finding
}

func (r *run) plan(ctx context.Context, target Target, state etcd.State) (NodePlan, error) {
	plan := NodePlan{Target: target, findings: target.Judge(state, r.opts), dead: target.Err != nil || !kube.NodeReady(target.Object)}
	if target.Object == nil {
		return plan, nil
	}

	client, err := r.cluster.Kube(ctx)
	if err != nil {
		return plan, err
	}

	// The kubelet of a machine that was told to reset can seem alive just after it went down.
	if target.Err != nil && target.Intent == nil && len(finding.Blockers(plan.findings)) == 0 {
		alive, err := kubenode.IsAlive(ctx, client, r.tracker, target.Name)
		if err != nil {
			return plan, err
		}

		plan.dead = !alive
		if alive {
			plan.findings = append(plan.findings, kubenode.StillAlive(target.Name))
		}
	}

	// A node that is replaced comes back under its name, and takes Longhorn's record over.
	if r.opts.DeleteNode && r.opts.Drain.Purpose == forecast.Removal {
		plan.findings = append(plan.findings, readLonghorn(ctx, client, target.Name).findings(target.Name)...)
	}

	// What was on a machine that we wiped was judged before that.
	if target.Err != nil && target.Intent != nil {
		return plan, nil
	}

	if server, err := url.Parse(client.Config.Host); err == nil && target.Is(server.Hostname()) {
		plan.findings = append(plan.findings, finding.Finding{
			Code: EndpointGoes, Severity: finding.Warning, Node: target.Name,
			Message: "the kubeconfig points at it. This run uses the other control plane nodes, but other clients will not.",
			Remedy:  "Point the cluster's endpoint at a VIP or a load balancer.",
		})
	}

	return plan, r.forecastDrain(ctx, client, &plan)
}

func (r *run) forecastDrain(ctx context.Context, client *kube.Client, plan *NodePlan) error {
	names, opts := []string{plan.Name}, r.opts.Drain.Options
	opts.Policy = r.tracker.Policy
	// Without a drain, no budget gives a storage operator the time to move its data.
	opts.DisableEviction = opts.DisableEviction || r.opts.SkipDrain

	snapshot, err := drain.LoadSnapshot(ctx, client, names)
	if err == nil && !plan.dead && !r.opts.SkipDrain {
		err = snapshot.Probe(ctx, client, names, opts)
	}

	if err != nil {
		return err
	}

	data, err := snapshot.LocalData(plan.Name)
	if err != nil {
		return err
	}

	predicted := snapshot.Drain(names, opts)

	for ref := range maps.Keys(predicted.Workloads) {
		plan.Workloads = append(plan.Workloads, ref.String())
	}

	slices.Sort(plan.Workloads)

	plan.findings = slices.Concat(plan.findings, WeighForecast(predicted.Findings, plan.dead || r.opts.SkipDrain), data)

	return nil
}

// Volumes lists every PersistentVolume.
func Volumes(ctx context.Context, client *kube.Client) ([]corev1.PersistentVolume, error) {
	list, err := kube.Call(ctx, func(ctx context.Context) (*corev1.PersistentVolumeList, error) {
		return client.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	})
	if err != nil {
		return nil, err
	}

	return list.Items, nil
}
