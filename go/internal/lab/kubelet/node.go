package kubelet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/scenario"
)

const (
	leaseDuration = 40
	leaseInterval = 10 * time.Second
	// gracePeriod is how long a real cluster takes to notice a silent node.
	gracePeriod = 50 * time.Second
)

func adoption(node *corev1.Node) State {
	if node == nil {
		return ""
	}
	return State(cmp.Or(node.Annotations[adoptKey], node.Labels[adoptKey]))
}

// kubeletOf returns a node's kubelet as it is at this moment. Its State is empty if the node has none.
func (f *Fleet) kubeletOf(name string) (k kubelet, owned bool) {
	node := f.Node(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	if k, owned = f.kubelets[name]; !owned && node != nil {
		k.State, k.Info, k.Addresses = adoption(node), node.Status.NodeInfo, node.Status.Addresses
		k.Info.BootID = cmp.Or(k.Info.BootID, string(node.UID))
		k.Capacity = scenario.DefaultCapacity()
		maps.Copy(k.Capacity, node.Status.Capacity)
	}
	if (k.State == Stopped || k.State == Vanished) && time.Since(k.since) >= f.opts.NoticeTime {
		k.State = Unreachable
	}
	k.noNetwork = !f.networkReady(name, k.Spec)
	return k, owned
}

func (k kubelet) alive() bool { return k.State == Running || k.State == NotReady }

func (f *Fleet) syncNode(ctx context.Context, name string) (err error) {
	k, owned := f.kubeletOf(name)
	if k.State == Stopped || k.State == Vanished {
		f.queue.AddAfter(key{nodeKind, name}, f.opts.NoticeTime-time.Since(k.since))
	}
	node := f.Node(name)
	if owned && k.alive() && k.registered != k.Start {
		if err := f.register(ctx, name, k, node != nil); err != nil {
			return err
		}
	}
	if node == nil {
		return nil
	}
	if owned && k.alive() {
		if wanted := withMetadata(node, k.Spec); !equality.Semantic.DeepEqual(node, wanted) {
			if node, err = f.client.CoreV1().Nodes().Update(ctx, wanted, metav1.UpdateOptions{}); err != nil {
				return err
			}
		}
		if err := f.syncMirrors(ctx, node, k.StaticPods); err != nil {
			return err
		}
	}
	if wanted := withStatus(node, k); !equality.Semantic.DeepEqual(node, wanted) {
		if _, err := f.client.CoreV1().Nodes().UpdateStatus(ctx, wanted, metav1.UpdateOptions{}); err != nil {
			return err
		}
		f.mu.Lock()
		f.wake(name)
		f.mu.Unlock()
	}
	return nil
}

func (f *Fleet) register(ctx context.Context, name string, k kubelet, exists bool) error {
	if !exists {
		node := withStatus(withMetadata(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, k.Spec), k)
		if _, err := f.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	current := f.kubelets[name]
	current.registered = k.Start
	f.kubelets[name] = current
	f.queue.Add(key{leaseKind, name})
	return nil
}

func withStatus(node *corev1.Node, k kubelet) *corev1.Node {
	if k.State == Running && k.noNetwork {
		k.State = NotReady
	}
	ready, reports := map[State]corev1.NodeCondition{
		Running:     {Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"},
		NotReady:    {Status: corev1.ConditionFalse, Reason: "KubeletNotReady", Message: "container runtime network not ready"},
		Stopped:     {Status: corev1.ConditionFalse, Reason: "KubeletNotReady", Message: "node is shutting down"},
		Unreachable: {Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", Message: "Kubelet stopped posting node status."},
	}[k.State]
	if !reports {
		return node
	}
	node = node.DeepCopy()
	status := &node.Status
	newBoot := k.alive() && status.NodeInfo.BootID != k.Info.BootID
	if k.alive() {
		allocatable := maps.Clone(k.Capacity)
		maps.Copy(allocatable, status.Allocatable)
		status.NodeInfo, status.Addresses, status.Capacity, status.Allocatable = k.Info, k.Addresses, k.Capacity, allocatable
	}
	ready.Type, ready.LastHeartbeatTime, ready.LastTransitionTime = corev1.NodeReady, metav1.Now(), metav1.Now()
	switch i := slices.IndexFunc(status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }); {
	case i < 0:
		status.Conditions = append(status.Conditions, ready)
	case newBoot || status.Conditions[i].Status != ready.Status:
		// It is the node controller that marks a silent node, and it leaves the heartbeat as it was.
		if ready.Status == corev1.ConditionUnknown {
			ready.LastHeartbeatTime = status.Conditions[i].LastHeartbeatTime
		}
		status.Conditions[i] = ready
	}
	return node
}

// NodeReady says whether a Node exists and is Ready.
func NodeReady(node *corev1.Node) bool {
	return node != nil && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// renewLease keeps a live node's Lease fresh, and ages that of an unreachable one to match its condition.
func (f *Fleet) renewLease(ctx context.Context, name string) error {
	k, _ := f.kubeletOf(name)
	node := f.Node(name)
	if k.alive() && (node != nil || k.Start != "") {
		f.queue.AddAfter(key{leaseKind, name}, leaseInterval)
	}
	if node == nil || !k.alive() && k.State != Unreachable {
		return nil
	}
	renewed := time.Now()
	if k.State == Unreachable {
		renewed = renewed.Add(-gracePeriod)
	}
	leases := f.client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	lease, err := leases.Get(ctx, name, metav1.GetOptions{})
	spec := coordinationv1.LeaseSpec{HolderIdentity: &name, LeaseDurationSeconds: new(int32(leaseDuration)), RenewTime: new(metav1.NewMicroTime(renewed))}
	switch {
	case apierrors.IsNotFound(err):
		_, err = leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: ownedBy(node)}, Spec: spec}, metav1.CreateOptions{})
	case err == nil && (lease.Spec.RenewTime == nil || renewed.Sub(lease.Spec.RenewTime.Time).Abs() > leaseInterval/2):
		lease.Spec = spec
		_, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	return err
}

func ownedBy(node *corev1.Node) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID, Controller: new(true)}}
}
