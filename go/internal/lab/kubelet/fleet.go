// Package kubelet stands in for the kubelets of all nodes. It reports nodes and pods, and runs no container.
package kubelet

import (
	"context"
	"log"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// The annotations that steer the stand-ins.
const (
	prefix = "lab.talos.daytwo.dev/"
	// On a Node that no machine of the lab owns, as an annotation or a label: a State.
	adoptKey = prefix + "kubelet"
	// On a pod.
	startTimeKey = prefix + "start-time"
	stopTimeKey  = prefix + "stop-time"
	runTimeKey   = prefix + "run-time"
	exitCodeKey  = prefix + "exit-code"
	readyKey     = prefix + "ready"
)

// State is what a kubelet is doing.
type State string

// The states. In all but Running, no pod starts or stops.
const (
	Running  State = "running"
	NotReady State = "not-ready"
	// Stopped has announced a shutdown, and Vanished has not. Both become Unreachable after the notice time.
	Stopped     State = "stopped"
	Vanished    State = "vanished"
	Unreachable State = "unreachable"
	// Silent is never noticed.
	Silent State = "silent"
)

// Spec is what a machine tells its kubelet.
type Spec struct {
	State State
	// Start differs for each start of the kubelet. It registers its Node once per start.
	Start       string
	Info        corev1.NodeSystemInfo
	Addresses   []corev1.NodeAddress
	Capacity    corev1.ResourceList
	Labels      map[string]string
	Annotations map[string]string
	Taints      []corev1.Taint
	// Cordon asks for Talos's own cordon.
	Cordon      bool
	PodsUnready bool
	// NeedsCNI keeps the Node NotReady until a network plugin has run on it.
	NeedsCNI   bool
	StaticPods []*corev1.Pod
	// APIServerBack is when the API server answers again after a restart. Its readiness probe cannot pass sooner.
	APIServerBack time.Time
}

// Options are the times that pods and nodes take.
type Options struct {
	PodStartTime, PodStopTime, NoticeTime time.Duration
	// Changed is called when a Node or one of its mirror pods has changed.
	Changed func(node string)
}

type kubelet struct {
	Spec
	since      time.Time
	registered string
	noNetwork  bool
}

// key names a node's status, its lease, or a pod.
type key struct{ kind, name string }

const (
	nodeKind  = "node"
	leaseKind = "lease"
	podKind   = "pod"
	byNode    = "node"
	workers   = 8
)

// Fleet is all kubelets. They share one watch.
type Fleet struct {
	client kubernetes.Interface
	opts   Options
	queue  workqueue.TypedRateLimitingInterface[key]

	mu          sync.Mutex
	kubelets    map[string]kubelet
	nodes, pods cache.Indexer
	clocks      map[types.UID]podClock
	addresses   uint32
	// networked holds the machines on which a network plugin has run, by machine ID.
	networked map[string]bool
}

// New returns a fleet that acts once Watch has been called.
func New(client kubernetes.Interface, opts Options) *Fleet {
	f := &Fleet{
		client: client, opts: opts,
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[key](20*time.Millisecond, time.Second)),
		kubelets: map[string]kubelet{}, clocks: map[types.UID]podClock{}, networked: map[string]bool{},
	}
	f.nodes, f.pods = cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil), cache.NewIndexer(cache.MetaNamespaceKeyFunc, podIndexers)
	return f
}

var podIndexers = cache.Indexers{byNode: func(object any) ([]string, error) {
	return []string{unwrap[*corev1.Pod](object).Spec.NodeName}, nil
}}

// Watch follows one run of the API server, from a fresh list, until ctx ends.
func (f *Fleet) Watch(ctx context.Context) error {
	nodes := coreinformers.NewNodeInformer(f.client, 0, cache.Indexers{})
	pods := coreinformers.NewPodInformer(f.client, "", 0, podIndexers)
	f.mu.Lock()
	f.nodes, f.pods = nodes.GetIndexer(), pods.GetIndexer()
	f.mu.Unlock()
	for informer, changed := range map[cache.SharedIndexInformer]func(any, bool){nodes: f.nodeChanged, pods: f.podChanged} {
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { changed(object, false) },
			UpdateFunc: func(_, object any) { changed(object, false) },
			DeleteFunc: func(object any) { changed(object, true) },
		}); err != nil {
			return err
		}
		go informer.RunWithContext(ctx)
	}
	if !cache.WaitForCacheSync(ctx.Done(), nodes.HasSynced, pods.HasSynced) {
		return context.Cause(ctx)
	}
	for range workers {
		go f.work(ctx)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, k := range f.kubelets {
		// The cluster may have gone back to a time before the node, and a real kubelet would have restarted.
		k.registered = ""
		f.kubelets[name] = k
		f.wake(name)
	}
	return nil
}

// Set tells a machine's kubelet what to report.
func (f *Fleet) Set(name string, spec Spec) {
	f.mu.Lock()
	defer f.mu.Unlock()
	k := f.kubelets[name]
	if reflect.DeepEqual(k.Spec, spec) {
		return
	}
	if k.State != spec.State {
		k.since = time.Now()
	}
	k.Spec = spec
	f.kubelets[name] = k
	f.wake(name)
}

// wake needs the lock.
func (f *Fleet) wake(node string) {
	f.queue.Add(key{nodeKind, node})
	f.queue.Add(key{leaseKind, node})
	pods, _ := f.pods.IndexKeys(byNode, node) // the index exists
	for _, pod := range pods {
		f.queue.Add(key{podKind, pod})
	}
}

// Node returns the Node as last seen, or nil.
func (f *Fleet) Node(name string) *corev1.Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	object, _, _ := f.nodes.GetByKey(name)
	return unwrap[*corev1.Node](object)
}

// Pod returns a pod as last seen, or nil.
func (f *Fleet) Pod(namespacedName string) *corev1.Pod {
	f.mu.Lock()
	defer f.mu.Unlock()
	object, _, _ := f.pods.GetByKey(namespacedName)
	return unwrap[*corev1.Pod](object)
}

func (f *Fleet) nodeChanged(object any, _ bool) {
	node := unwrap[*corev1.Node](object)
	f.mu.Lock()
	if _, owned := f.kubelets[node.Name]; owned {
		f.queue.Add(key{nodeKind, node.Name})
	} else if adoption(node) != "" {
		f.wake(node.Name)
	}
	f.mu.Unlock()
	f.opts.Changed(node.Name)
}

func (f *Fleet) podChanged(object any, gone bool) {
	pod := unwrap[*corev1.Pod](object)
	name := pod.Namespace + "/" + pod.Name
	if gone {
		f.mu.Lock()
		delete(f.clocks, pod.UID)
		f.mu.Unlock()
	} else if pod.Spec.NodeName != "" {
		f.queue.Add(key{podKind, name})
	}
	if isMirror(pod) || installsCNI(pod) && pod.Spec.NodeName != "" {
		f.queue.Add(key{nodeKind, pod.Spec.NodeName})
		f.opts.Changed(pod.Spec.NodeName)
	}
}

func unwrap[T any](object any) T {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	typed, _ := object.(T)
	return typed
}

func (f *Fleet) work(ctx context.Context) {
	syncs := map[string]func(context.Context, string) error{nodeKind: f.syncNode, leaseKind: f.renewLease, podKind: f.syncPod}
	for ctx.Err() == nil {
		item, _ := f.queue.Get()
		attempt, cancel := context.WithTimeout(ctx, 15*time.Second)
		err := syncs[item.kind](attempt, item.name)
		cancel()
		if err == nil {
			f.queue.Forget(item)
		} else {
			if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
				log.Printf("kubelet: %s %s: %v", item.kind, item.name, err)
			}
			f.queue.AddRateLimited(item)
		}
		f.queue.Done(item)
	}
}
