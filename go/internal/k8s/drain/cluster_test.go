package drain_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	policyclient "k8s.io/client-go/kubernetes/typed/policy/v1"
	"k8s.io/client-go/rest"
	k8stesting "k8s.io/client-go/testing"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const (
	namespace = "shop"
	stopTime  = time.Second
	startTime = 2 * time.Second
)

var (
	pods    = corev1.SchemeGroupVersion.WithResource("pods")
	nodes   = corev1.SchemeGroupVersion.WithResource("nodes")
	budgets = policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")
)

// cluster is the nodes a and b on a fake clientset, with just enough of the eviction API, the kubelet and the
// controllers. Node a is the one to drain, and every replacement goes to b.
type cluster struct {
	*fake.Clientset

	t       *testing.T
	dynamic *dynamicfake.FakeDynamicClient
	rest    rest.Interface
	tracker *progress.Tracker
	opts    drain.Options
	started time.Time
	// roundTrip is how long an eviction takes to reach the API server.
	roundTrip time.Duration

	// mu makes each step of the controllers, each eviction and each scripted event atomic.
	mu sync.Mutex
	// noRoom leaves replacements unschedulable, neverReady leaves them starting, and lagging stops the budgets' controller.
	noRoom, neverReady, lagging bool
	// intercept answers an eviction in place of the API server, which it may call.
	intercept func(pod string, evict func() error) error

	replicas, fewestReady map[string]int
	attempts              []string
	evictedAt             map[string]time.Duration
	serial                int

	watchMu  sync.Mutex
	watchers []watch.Interface
}

// inCluster runs a test in fake time.
func inCluster(t *testing.T, test func(t *testing.T, c *cluster)) {
	t.Helper()

	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		defer c.dropWatches()

		go func() {
			for {
				select {
				case <-t.Context().Done():
					return
				case <-time.After(250 * time.Millisecond):
					c.locked(c.reconcile)
				}
			}
		}()

		test(t, c)
	})
}

func newCluster(t *testing.T) *cluster {
	t.Helper()

	listKinds := map[schema.GroupVersionResource]string{longhorn("settings"): "SettingList", longhorn("replicas"): "ReplicaList", longhorn("volumes"): "VolumeList"}
	c := &cluster{
		Clientset: fake.NewSimpleClientset(fixture.Node("a", ""), fixture.Node("b", "")),
		dynamic:   dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), listKinds),
		t:         t, tracker: &progress.Tracker{}, started: time.Now(), roundTrip: 10 * time.Millisecond,
		opts:      drain.Options{Options: forecast.Options{Owner: "test", KeepAvailable: true, Timeout: time.Minute}, WaitForReplacements: true},
		intercept: func(_ string, evict func() error) error { return evict() },
		replicas:  map[string]int{}, fewestReady: map[string]int{}, evictedAt: map[string]time.Duration{},
	}

	var err error

	c.rest, err = rest.RESTClientFor(&rest.Config{
		Host: "http://127.0.0.1", APIPath: "/api", QPS: -1, Transport: c,
		ContentConfig: rest.ContentConfig{GroupVersion: &corev1.SchemeGroupVersion, NegotiatedSerializer: scheme.Codecs.WithoutConversion()},
	})
	assert.NoError(t, err)

	c.PrependReactor("list", "pods", func(action k8stesting.Action) (bool, runtime.Object, error) {
		selector := action.(k8stesting.ListAction).GetListRestrictions().Fields

		return true, &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}, Items: slices.DeleteFunc(c.pods(), func(pod corev1.Pod) bool {
			return !selector.Matches(fields.Set{"metadata.name": pod.Name, "spec.nodeName": pod.Spec.NodeName})
		})}, nil
	})
	c.PrependWatchReactor("*", func(action k8stesting.Action) (bool, watch.Interface, error) {
		c.watchMu.Lock()
		defer c.watchMu.Unlock()

		watcher, err := c.Tracker().Watch(action.GetResource(), action.GetNamespace())
		c.watchers = append(c.watchers, watcher)

		return true, watcher, err
	})

	return c
}

func longhorn(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: "longhorn.io", Version: "v1beta2", Resource: resource}
}

// dropWatches ends every watch. The fake's do not end with their context.
func (c *cluster) dropWatches() {
	synctest.Wait()
	c.watchMu.Lock()
	defer c.watchMu.Unlock()

	for _, watcher := range c.watchers {
		watcher.Stop()
	}
}

type (
	coreWithREST struct {
		coreclient.CoreV1Interface
		rest rest.Interface
	}
	policyWithREST struct {
		policyclient.PolicyV1Interface
		rest rest.Interface
	}
)

func (c coreWithREST) RESTClient() rest.Interface   { return c.rest }
func (p policyWithREST) RESTClient() rest.Interface { return p.rest }

func (c *cluster) CoreV1() coreclient.CoreV1Interface {
	return coreWithREST{c.Clientset.CoreV1(), c.rest}
}

func (c *cluster) PolicyV1() policyclient.PolicyV1Interface {
	return policyWithREST{c.Clientset.PolicyV1(), c.rest}
}

// RoundTrip serves evictions and deletions of pods, and admits every dry run.
func (c *cluster) RoundTrip(request *http.Request) (*http.Response, error) {
	time.Sleep(c.roundTrip)

	status := metav1.Status{Status: metav1.StatusSuccess, Code: http.StatusCreated}

	if !request.URL.Query().Has("dryRun") {
		var err error

		name := path.Base(strings.TrimSuffix(request.URL.Path, "/eviction"))

		c.locked(func() {
			c.attempts = append(c.attempts, name)
			err = c.intercept(name, func() error { return c.evict(name, request.Method == http.MethodPost) })
		})

		if refusal, answered := err.(*apierrors.StatusError); answered { //nolint:errorlint // Any other error stands for a lost connection.
			status = refusal.ErrStatus
		} else if err != nil {
			return nil, err
		}
	}

	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, err := json.Marshal(status)

	return &http.Response{StatusCode: int(status.Code), Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func refusedByBudget() error {
	refusal := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
	refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget allows none"}}

	return refusal
}

func (c *cluster) evict(name string, askBudget bool) error {
	object, err := c.Tracker().Get(pods, namespace, name)
	if err != nil {
		return err
	}

	pod := object.(*corev1.Pod)
	if pod.DeletionTimestamp != nil {
		return nil
	}

	if object, err := c.Tracker().Get(budgets, namespace, pod.Labels["app"]); err == nil && askBudget {
		budget := object.(*policyv1.PodDisruptionBudget)
		if budget.Status.DisruptionsAllowed == 0 {
			return refusedByBudget()
		}

		budget.Status.DisruptionsAllowed--
		c.update(budgets, budget)
	}

	pod.DeletionTimestamp, c.evictedAt[name] = &metav1.Time{Time: time.Now().Add(stopTime)}, time.Since(c.started)
	c.update(pods, pod)

	return nil
}

type object interface {
	metav1.Object
	runtime.Object
}

func (c *cluster) update(resource schema.GroupVersionResource, changed object) {
	c.serial++
	changed.SetResourceVersion(fmt.Sprint(c.serial))
	assert.NoError(c.t, c.Tracker().Update(resource, changed, changed.GetNamespace()))
}

func (c *cluster) add(added object) {
	added.SetNamespace(namespace)
	added.SetUID(types.UID(fmt.Sprint(added.GetName(), "@", time.Since(c.started))))
	added.SetCreationTimestamp(metav1.Now())
	assert.NoError(c.t, c.Tracker().Add(added))
}

func (c *cluster) remove(resource schema.GroupVersionResource, name string) {
	assert.NoError(c.t, c.Tracker().Delete(resource, namespace, name))
}

func (c *cluster) pods() []corev1.Pod {
	list, err := c.Tracker().List(pods, corev1.SchemeGroupVersion.WithKind("Pod"), namespace)
	assert.NoError(c.t, err)

	return list.(*corev1.PodList).Items
}

func (c *cluster) node(name string) *corev1.Node {
	node, err := c.Tracker().Get(nodes, "", name)
	assert.NoError(c.t, err)

	return node.(*corev1.Node)
}

func (c *cluster) editNode(change func(*corev1.Node)) {
	node := c.node("a")
	change(node)
	c.update(nodes, node)
}

func (c *cluster) setNodeReady(status corev1.ConditionStatus) {
	c.editNode(func(node *corev1.Node) { node.Status.Conditions[0].Status = status })
}

var readyStatus = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}

// addPod adds a Ready pod on a.
func (c *cluster) addPod(name string, traits ...fixture.Trait) {
	pod := fixture.Pod(name, append([]fixture.Trait{fixture.On("a")}, traits...)...)
	pod.Status = readyStatus
	c.add(pod)
}

func replicaOf(app string) fixture.Trait {
	return func(pod *corev1.Pod) {
		fixture.Labelled("app=" + app + ",pod-template-hash=h")(pod)
		fixture.OwnedBy("apps/v1", "ReplicaSet", app+"-h")(pod)
	}
}

// deploy adds a Deployment whose pods app-0, app-1 and so on are Ready on a.
func (c *cluster) deploy(app string, replicas int, traits ...fixture.Trait) {
	deployment := fixture.Deployment(app, replicas)
	c.add(deployment)
	c.add(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: app + "-h"}, Spec: appsv1.ReplicaSetSpec{Template: deployment.Spec.Template}})
	c.replicas[app], c.fewestReady[app] = replicas, replicas

	for i := range replicas {
		c.addPod(fmt.Sprint(app, "-", i), append(traits, replicaOf(app))...)
	}
}

func (c *cluster) guard(app string, minAvailable int) {
	c.add(fixture.MinAvailable(app, fmt.Sprint(minAvailable)))
	c.reconcile()
}

func (c *cluster) reconcile() {
	owned, ready := map[string]int{}, map[string]int{}

	for _, pod := range c.pods() {
		c.runPod(&pod)

		if workload.Live(&pod) && pod.Labels["pod-template-hash"] != "" {
			owned[pod.Labels["app"]]++
		}

		if workload.Ready(&pod) {
			ready[pod.Labels["app"]]++
		}
	}

	for app, replicas := range c.replicas {
		c.fewestReady[app] = min(c.fewestReady[app], ready[app])

		for range replicas - owned[app] {
			c.addReplacement(app)
		}

		if object, err := c.Tracker().Get(budgets, namespace, app); err == nil && !c.lagging {
			c.syncBudget(object.(*policyv1.PodDisruptionBudget), int32(ready[app]))
		}
	}
}

func (c *cluster) runPod(pod *corev1.Pod) {
	switch {
	case pod.Spec.NodeName == "" || !kube.NodeReady(c.node(pod.Spec.NodeName)):
	case pod.DeletionTimestamp != nil:
		if len(pod.Finalizers) == 0 && time.Now().After(pod.DeletionTimestamp.Time) {
			c.remove(pods, pod.Name)
		}
	case pod.Status.Phase == corev1.PodPending && !c.neverReady && time.Since(pod.CreationTimestamp.Time) >= startTime:
		pod.Status = readyStatus
		c.update(pods, pod)
	}
}

func (c *cluster) addReplacement(app string) {
	c.serial++
	pod := fixture.Pod(fmt.Sprint(app, "-new", c.serial), replicaOf(app), fixture.On("b"))
	pod.Status.Phase = corev1.PodPending

	if c.noRoom {
		pod.Spec.NodeName = ""
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "no room"}}
	}

	c.add(pod)
}

func (c *cluster) syncBudget(budget *policyv1.PodDisruptionBudget, healthy int32) {
	desired, old := budget.Spec.MinAvailable.IntVal, budget.Status
	budget.Status = policyv1.PodDisruptionBudgetStatus{CurrentHealthy: healthy, DesiredHealthy: desired, DisruptionsAllowed: max(healthy-desired, 0)}

	if old.CurrentHealthy != healthy || old.DisruptionsAllowed != budget.Status.DisruptionsAllowed {
		c.update(budgets, budget)
	}
}

func (c *cluster) locked(step func()) {
	c.mu.Lock()
	defer c.mu.Unlock()

	step()
}

// after scripts an event.
func (c *cluster) after(delay time.Duration, event func()) {
	timer := time.AfterFunc(delay, func() { c.locked(event) })
	c.t.Cleanup(func() { timer.Stop() })
}

func (c *cluster) client() *kube.Client { return &kube.Client{Interface: c, Dynamic: c.dynamic} }

func (c *cluster) drain() (drain.Result, error) { return c.drainUntil(c.t.Context()) }

func (c *cluster) drainUntil(ctx context.Context) (drain.Result, error) {
	return drain.Drain(ctx, c.client(), c.tracker, []string{"a"}, c.opts)
}

// left names the pods on a.
func (c *cluster) left() (names []string) {
	for _, pod := range c.pods() {
		if pod.Spec.NodeName == "a" {
			names = append(names, pod.Name)
		}
	}

	return slices.Sorted(slices.Values(names))
}

func (c *cluster) codes() (codes []string) {
	for _, found := range c.tracker.Findings() {
		codes = append(codes, string(found.Code))
	}

	return codes
}
