package health

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// What is wrong on a node is asked for again soon, and what is right only now and then.
	recheckUnhealthy = 500 * time.Millisecond
	recheckAll       = 10 * time.Second
	askTimeout       = 8 * time.Second
)

// observer follows Kubernetes with a handful of watches, and asks each node one question.
type observer struct {
	cluster *cluster.Cluster
	// only and exclude narrow the nodes that are judged.
	only    []cluster.Member
	exclude []string
	wake    chan struct{}

	client     *kube.Client
	nodes      *kube.Mirror[*corev1.Node]
	daemonSets *kube.Mirror[*appsv1.DaemonSet]
	dns        *kube.Mirror[*appsv1.Deployment]
	// pods has kube-system's under the empty name, and those of each DaemonSet elsewhere under its own.
	pods  map[string]*kube.Mirror[*corev1.Pod]
	gates []*gate.Watch

	etcd            etcd.State
	machines        map[string]Machine
	asked, askedAll time.Time
}

var dnsDeployments = metav1.ListOptions{LabelSelector: "k8s-app in (kube-dns,coredns)"}

// Reads lists what Await requests first, for kube.Client.ReadAhead.
func Reads(mode Mode) []string {
	uris := []string{
		kube.NodesURI, "/apis/apps/v1/daemonsets", "/api/v1/namespaces/kube-system/pods", kube.URI("/apis/apps/v1/namespaces/kube-system/deployments", dnsDeployments),
	}

	switch mode {
	case Record:
		return append(uris, operation.URI, groupsURI)
	case Compared:
		return append(uris, operation.URI)
	default:
		return uris
	}
}

// follow starts the watches, which last as long as ctx.
func (o *observer) follow(ctx context.Context, client *kube.Client) error {
	var (
		group  parallel.Group
		system *kube.Mirror[*corev1.Pod]
	)

	group.Go(func() (err error) {
		o.nodes, err = kube.Follow[*corev1.Node](ctx, client.CoreV1().Nodes(), metav1.ListOptions{}, o.wake)

		return err
	})
	group.Go(func() (err error) {
		o.daemonSets, err = kube.Follow[*appsv1.DaemonSet](ctx, client.AppsV1().DaemonSets(metav1.NamespaceAll), metav1.ListOptions{}, o.wake)

		return err
	})
	group.Go(func() (err error) {
		o.dns, err = kube.Follow[*appsv1.Deployment](ctx, client.AppsV1().Deployments(metav1.NamespaceSystem), dnsDeployments, o.wake)

		return err
	})
	group.Go(func() (err error) {
		system, err = kube.Follow[*corev1.Pod](ctx, client.CoreV1().Pods(metav1.NamespaceSystem), metav1.ListOptions{}, o.wake)

		return err
	})

	if err := group.Wait(); err != nil {
		return err
	}

	o.client, o.pods = client, map[string]*kube.Mirror[*corev1.Pod]{"": system}

	return nil
}

// observe takes a snapshot, and reports whether every node was asked for it.
func (o *observer) observe(ctx context.Context, kubernetesErr error, thorough bool) (snapshot Snapshot, fresh bool, err error) {
	snapshot.KubernetesErr = kubernetesErr

	var all []cluster.Member

	if o.client != nil {
		snapshot.Nodes = o.nodes.Items()

		var nodes []corev1.Node
		for _, node := range snapshot.Nodes {
			nodes = append(nodes, *node)
		}

		if len(nodes) > 0 {
			all, snapshot.WithoutNode, err = o.cluster.Join(ctx, nodes)
		}

		if err == nil {
			err = o.readKubernetes(ctx, &snapshot)
		}
	}

	// No Node is registered just after a bootstrap.
	if err == nil && len(all) == 0 {
		all, err = o.cluster.TalosMembers(ctx)
	}

	if err != nil {
		return snapshot, false, err
	}

	snapshot.Members, snapshot.LeftOut = Select(all, o.only, o.exclude)
	snapshot.WithoutNode = slices.DeleteFunc(snapshot.WithoutNode, func(f finding.Finding) bool { return len(o.only) > 0 || slices.Contains(o.exclude, f.Node) })

	fresh = thorough || time.Since(o.askedAll) > recheckAll
	if fresh || time.Since(o.asked) > recheckUnhealthy {
		err = o.askTalos(ctx, all, snapshot, fresh)
	}

	snapshot.Etcd, snapshot.Machines = o.etcd, o.machines

	return snapshot, fresh, err
}

// Select picks the members to judge, and names the rest. A wanted node that the cluster lacks is judged too.
func Select(all, only []cluster.Member, exclude []string) (judged []cluster.Member, leftOut map[string]bool) {
	leftOut = map[string]bool{}

	among := func(members []cluster.Member, m cluster.Member) bool {
		return slices.ContainsFunc(members, func(other cluster.Member) bool { return other.Is(m.Name) || other.Is(m.Address) })
	}

	// A node that has left the cluster can live on in a storage operator's objects.
	for _, name := range exclude {
		leftOut[name] = true
	}

	candidates := slices.Clone(all)

	for _, wanted := range only {
		if !among(all, wanted) {
			wanted.Object = nil
			candidates = append(candidates, wanted)
		}
	}

	for _, member := range candidates {
		if slices.ContainsFunc(exclude, member.Is) || len(only) > 0 && !among(only, member) {
			leftOut[member.Name] = true
		} else {
			judged = append(judged, member)
		}
	}

	return judged, leftOut
}

func (o *observer) readKubernetes(ctx context.Context, snapshot *Snapshot) error {
	stale := o.nodes.Stale() || o.daemonSets.Stale() || o.dns.Stale() || o.pods[""].Stale()
	snapshot.DNS, snapshot.Pods = o.dns.Items(), o.pods[""].Items()

	for _, set := range o.daemonSets.Items() {
		if !System(set) || set.DeletionTimestamp != nil {
			continue
		}

		snapshot.DaemonSets = append(snapshot.DaemonSets, set)

		if set.Namespace != metav1.NamespaceSystem {
			pods, err := o.podsOf(ctx, set)
			if err != nil {
				return err
			}

			snapshot.Pods, stale = append(snapshot.Pods, pods.Items()...), stale || pods.Stale()
		}
	}

	if stale {
		snapshot.KubernetesErr = errors.New("the Kubernetes API at " + o.client.Config.Host + " has stopped answering")
		if o.client.Throttled() {
			snapshot.KubernetesErr = kube.ErrThrottled
		}

		return cmp.Or(o.nodes.Err(), o.daemonSets.Err(), o.dns.Err(), o.pods[""].Err())
	}

	for _, watch := range o.gates {
		failures, err := watch.Failures(ctx)
		if err != nil {
			return err
		}

		snapshot.Gates = append(snapshot.Gates, failures...)
	}

	return nil
}

func (o *observer) podsOf(ctx context.Context, set *appsv1.DaemonSet) (pods *kube.Mirror[*corev1.Pod], err error) {
	key := string(set.UID)

	if o.pods[key] == nil {
		selected := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)}
		o.pods[key], err = kube.Follow[*corev1.Pod](ctx, o.client.CoreV1().Pods(set.Namespace), selected, o.wake)
	}

	return o.pods[key], err
}

func (o *observer) askTalos(ctx context.Context, all []cluster.Member, snapshot Snapshot, everyone bool) error {
	// A Node that is not Ready has failed already, and asking a dead machine is slow.
	due := slices.DeleteFunc(slices.Clone(snapshot.Members), func(m cluster.Member) bool {
		return snapshot.KubernetesErr == nil && !m.Unregistered && !kube.NodeReady(m.Object) || !everyone && o.machines[m.Name].Ready
	})

	var group parallel.Group

	if everyone || !o.etcd.HasQuorum() || len(etcd.Unhealthy(o.etcd.Members)) > 0 {
		group.Go(func() (err error) {
			o.etcd, err = etcd.Observe(ctx, o.cluster.Talos, all)

			return err
		})
	}

	answers := cluster.Each(due, func(member cluster.Member) (machine Machine) {
		ctx, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()

		machine.Status, machine.Err = cluster.ReadStatus(ctx, o.cluster.Talos.Node(member.Address))

		return machine
	})

	err := group.Wait()

	for i, machine := range answers {
		o.machines[due[i].Name] = machine

		if finding.Reason(machine.Err) == finding.Credentials {
			return machine.Err
		}
	}

	o.asked = time.Now()

	if everyone {
		o.askedAll = o.asked
	}

	return errors.Join(err, ctx.Err())
}
