package status

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/maintenance/lock"
	"daytwo.talos/internal/maintenance/operation"
)

// DefaultTimeout is how long Observe takes at most, unless the user says otherwise.
const DefaultTimeout = 20 * time.Second

// Observe reads the cluster once, within the timeout. What does not answer is part of the status. It fails only if no node can be listed.
func Observe(ctx context.Context, cl *cluster.Cluster, timeout time.Duration) (Status, error) {
	// Each stage has a share of the time, so that silence in one leaves time for those after it.
	whole, end := context.WithTimeout(ctx, timeout)
	defer end()

	stage := func(percent int) (context.Context, context.CancelFunc) {
		return context.WithTimeout(whole, timeout*time.Duration(percent)/100)
	}

	listing, endListing := stage(40)
	defer endListing()

	client, members, kubeErr := kubernetesMembers(listing, cl)
	if finding.Reason(kubeErr) == cluster.Mismatch {
		return Status{}, kubeErr
	}

	var (
		status Status
		group  parallel.Group
	)

	inspecting, endInspecting := stage(30)
	defer endInspecting()

	if kubeErr == nil {
		group.Go(func() error {
			kubeErr = status.readKubernetes(whole, client)

			return nil
		})
	} else {
		var err error
		if members, err = cl.TalosMembers(inspecting); err != nil {
			return Status{}, err
		}
	}

	group.Go(func() error {
		identity, _ := cl.Identity(whole) // Without an answer it has the talosconfig's name.
		status.Cluster = identity.Name

		return nil
	})

	answered := status.readNodes(inspecting, cl, members)

	asking, endAsking := stage(25)
	defer endAsking()

	status.readEtcd(asking, cl, answered)
	_ = group.Wait()

	if kubeErr != nil {
		status.Kubernetes.Problem = kubeErr.Error()
	}

	ownCordon := slices.ContainsFunc(status.Nodes, func(n Node) bool { return n.CordonOwner != "" })
	status.Idle = status.Kubernetes.Reachable && status.Lock == nil && status.Operation == nil && len(status.InFlight) == 0 && !ownCordon

	return status, ctx.Err()
}

func kubernetesMembers(ctx context.Context, cl *cluster.Cluster) (*kube.Client, []cluster.Member, error) {
	client, err := cl.Kube(ctx)
	if err != nil {
		return nil, nil, err
	}

	members, err := cl.Members(ctx)

	return client, members, err
}

// readNodes returns the members that answered.
func (s *Status) readNodes(ctx context.Context, cl *cluster.Cluster, members []cluster.Member) (answered []cluster.Member) {
	for _, read := range cluster.Each(members, func(member cluster.Member) cluster.Node { return cl.Confirm(ctx, member, "") }) {
		node := Node{Name: read.Name, Address: read.Address, Role: read.Role(), Reachable: read.Err == nil}

		if object := read.Object; object != nil {
			node.KubernetesVersion = object.Status.NodeInfo.KubeletVersion
			node.Cordoned, node.CordonOwner = object.Spec.Unschedulable, cordon.Of(object).Owner
		}

		switch {
		case read.Err != nil:
			node.Problem = read.Err.Error()
		case !read.Ready:
			node.Problem = strings.Join(append([]string{"Talos is " + read.Stage + ", not ready"}, read.Unmet...), "; ")
		case read.Object != nil && !kube.NodeReady(read.Object):
			node.Problem = "its Kubernetes Node is not Ready"
		}

		if node.Reachable {
			node.Version, answered = read.Version.String(), append(answered, read.Member)
		}

		s.Nodes = append(s.Nodes, node)
	}

	return answered
}

// readEtcd starts from the nodes that answer, so that a silent one cannot use up the time before the members are listed.
func (s *Status) readEtcd(ctx context.Context, cl *cluster.Cluster, answered []cluster.Member) {
	state, _ := etcd.Observe(ctx, cl.Talos, answered) // What was read before an error still stands.

	for i := range state.Members {
		member := &state.Members[i]
		if at := slices.IndexFunc(s.Nodes, func(n Node) bool { return n.Address == member.Address }); at >= 0 {
			member.Node = cmp.Or(member.Node, s.Nodes[at].Name)
		}
	}

	voters := state.Voters()
	s.Etcd = Etcd{Quorum: state.HasQuorum(), Voters: len(voters), Healthy: len(voters) - len(etcd.Unhealthy(voters)), Members: state.Members}
}

func (s *Status) readKubernetes(ctx context.Context, client *kube.Client) error {
	holder, lockErr := lock.Peek(ctx, client)
	record, recordErr := operation.Read(ctx, client)

	if holder.Holds(time.Now()) {
		s.Lock = &holder
	}

	if err := cmp.Or(lockErr, recordErr); err != nil {
		return err
	}

	s.Kubernetes.Reachable = true

	if open := record.Operation; open != nil {
		s.Operation = &Operation{Kind: open.Kind, Target: open.Target, Started: open.Started, Done: open.Done}
	}

	for _, d := range record.Disruptions {
		s.InFlight = append(s.InFlight, InFlight{Node: d.Node, Action: d.Action, From: d.From.String(), To: d.Want.Version.String(), Since: d.Since})
	}

	return s.Kubernetes.readWorkloads(ctx, client)
}

func (k *Kubernetes) readWorkloads(ctx context.Context, client *kube.Client) error {
	note := func(object metav1.Object, wanted *int32, ready int32) (keep bool) {
		if ready < ptr.Deref(wanted, 1) {
			k.Unready = append(k.Unready, object.GetNamespace()+"/"+object.GetName())
		}

		return false
	}

	_, _, deploymentsErr := kube.List(ctx, client.AppsV1().Deployments("").List, metav1.ListOptions{}, func(d *appsv1.Deployment) bool {
		return note(d, d.Spec.Replicas, d.Status.ReadyReplicas)
	})
	_, _, setsErr := kube.List(ctx, client.AppsV1().StatefulSets("").List, metav1.ListOptions{}, func(s *appsv1.StatefulSet) bool {
		return note(s, s.Spec.Replicas, s.Status.ReadyReplicas)
	})

	return errors.Join(deploymentsErr, setsErr)
}
