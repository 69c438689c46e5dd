package drain_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	k8stesting "k8s.io/client-go/testing"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/forecast/fixture"
)

func (c *cluster) succeeds() drain.Result {
	c.t.Helper()

	result, err := c.drain()
	require.NoError(c.t, err)

	return result
}

// fails also checks that the cordon is lifted, and returns the message.
func (c *cluster) fails(reason finding.Code, says ...string) string {
	c.t.Helper()

	_, err := c.drain()
	require.Error(c.t, err)
	require.Equal(c.t, reason, finding.Reason(err), err)
	assert.False(c.t, c.node("a").Spec.Unschedulable)

	for _, text := range says {
		assert.ErrorContains(c.t, err, text)
	}

	return err.Error()
}

func (c *cluster) accept(codes ...string) { c.tracker.Policy.Accept = codes }

func runAll(t *testing.T, tests map[string]func(t *testing.T, c *cluster)) {
	t.Helper()

	for name, test := range tests {
		t.Run(name, func(t *testing.T) { inCluster(t, test) })
	}
}

func TestEvictionsUnderBudgets(t *testing.T) {
	runAll(t, map[string]func(*testing.T, *cluster){
		"over a slow link, all that a budget allows is under way at once, and no more": func(t *testing.T, c *cluster) {
			c.roundTrip = 500 * time.Millisecond
			c.deploy("x", 8)
			c.guard("x", 4)

			assert.Len(t, c.succeeds().Evicted, 8)
			assert.LessOrEqual(t, len(c.attempts), 10, "an answer may overtake the budget's watch, at the cost of one refused request a round")
			assert.Equal(t, 4, c.fewestReady["x"])
			assert.Less(t, c.evictedAt["x-3"]-c.evictedAt["x-0"], c.roundTrip)
		},
		"budgets are drained side by side, each one pod at a time, with no refused request": func(t *testing.T, c *cluster) {
			for _, app := range []string{"x", "y"} {
				c.deploy(app, 3)
				c.guard(app, 2)
			}

			assert.Len(t, c.succeeds().Evicted, 6)
			assert.Len(t, c.attempts, 6)
			assert.Equal(t, map[string]int{"x": 2, "y": 2}, c.fewestReady)
			assert.Equal(t, c.evictedAt["x-0"], c.evictedAt["y-0"])
		},
		"a timeout lifts the cordon, names the budget and lists what went": func(t *testing.T, c *cluster) {
			c.deploy("api", 2)
			c.deploy("free", 1)
			c.guard("api", 2)
			c.accept("pdb_never_allows")

			c.fails(finding.Timeout, `held by budget "api", which wants 2 healthy pods and has 2`, "The cordon of a was lifted. Already evicted: shop/free-0")
			assert.Contains(t, c.node("a").Annotations[drain.NoteAnnotation], `"free"`, "the next run waits for what this one evicted")
			assert.InDelta(t, 13, len(c.attempts), 1, "a budget that allows nothing is tried every five seconds")
		},
		"a budget that was just used is not said to lack healthy pods": func(t *testing.T, c *cluster) {
			c.deploy("api", 8)
			c.guard("api", 6)
			c.lagging = true

			assert.NotContains(t, c.fails(finding.Timeout, "whose allowed disruptions have just been used"), "wants 6 healthy pods and has 8")
		},
		"a budget that refuses against its own status is quoted": func(_ *testing.T, c *cluster) {
			c.deploy("api", 2)
			c.guard("api", 1)
			c.intercept = func(string, func() error) error { return refusedByBudget() }

			c.fails(finding.Timeout, "which refused the last attempt: The disruption budget allows none.")
		},
		"deleting overrides a budget": func(t *testing.T, c *cluster) {
			c.deploy("api", 1)
			c.guard("api", 1)
			c.opts.DisableEviction = true

			assert.Equal(t, []string{"shop/api-0"}, c.succeeds().Evicted)
		},
	})
}

func TestFailedEvictions(t *testing.T) {
	refuse := func(c *cluster, err error) {
		c.deploy("api", 1)
		c.intercept = func(string, func() error) error { return err }
	}

	runAll(t, map[string]func(*testing.T, *cluster){
		"a refused pod does not hold up the others": func(t *testing.T, c *cluster) {
			c.deploy("first", 1)
			c.deploy("last", 1)
			c.intercept = func(pod string, evict func() error) error {
				if pod == "first-0" && slices.Contains(c.left(), "last-0") {
					return refusedByBudget()
				}

				return evict()
			}

			assert.Equal(t, []string{"shop/first-0", "shop/last-0"}, c.succeeds().Evicted)
		},
		"throttling is not blamed on a budget, and its pause is kept": func(t *testing.T, c *cluster) {
			refuse(c, apierrors.NewTooManyRequests("please try again later", 4))

			assert.NotContains(t, c.fails(finding.Timeout, "429: please try again later"), "budget")
			assert.LessOrEqual(t, len(c.attempts), 15)
		},
		"an eviction whose reply was lost is not sent again, and is listed": func(t *testing.T, c *cluster) {
			c.deploy("api", 2)
			c.intercept = func(_ string, evict func() error) error { return errors.Join(evict(), io.ErrUnexpectedEOF) }

			assert.Equal(t, []string{"shop/api-0", "shop/api-1"}, c.succeeds().Evicted)
			assert.Len(t, c.attempts, 2)
			assert.Equal(t, 1, c.fewestReady["api"])
		},
		"a budget's refusal shows that an unanswered eviction had no effect": func(t *testing.T, c *cluster) {
			c.deploy("api", 1)
			c.intercept = func(string, func() error) error {
				if len(c.attempts) == 1 {
					return apierrors.NewServiceUnavailable("restarting")
				}

				return refusedByBudget()
			}
			c.after(10*time.Second, func() { c.remove(pods, "api-0") })

			assert.Empty(t, c.succeeds().Evicted)
		},
		"a new pod of the same name on another node is left alone": func(t *testing.T, c *cluster) {
			refuse(c, refusedByBudget())
			c.after(10*time.Second, func() {
				c.remove(pods, "api-0")
				c.addPod("api-0", replicaOf("api"), fixture.On("b"))
				c.intercept = func(_ string, evict func() error) error { return evict() }
			})

			c.succeeds()
			assert.Empty(t, c.evictedAt)
		},
		"a missing permission ends the drain at once": func(t *testing.T, c *cluster) {
			refuse(c, apierrors.NewForbidden(pods.GroupResource(), "api-0", errors.New(`User "u" cannot create resource "pods/eviction"`)))

			c.fails(finding.Credentials, "shop/api-0 cannot be evicted")
			assert.Len(t, c.attempts, 1)
		},
		"so does an admission policy, with its remedy": func(t *testing.T, c *cluster) {
			refuse(c, apierrors.NewForbidden(pods.GroupResource(), "api-0", errors.New("ValidatingAdmissionPolicy 'keep' with binding 'keep' denied request: no")))

			c.fails(drain.EvictionRefused, "'keep'", "Exempt the pod")
			assert.Len(t, c.attempts, 1)
		},
		"a webhook's denial is waited out": func(t *testing.T, c *cluster) {
			refuse(c, apierrors.NewBadRequest(`admission webhook "cleaner" denied the request: the operator will move it`))
			c.after(20*time.Second, func() { c.remove(pods, "api-0") })

			assert.Empty(t, c.succeeds().Evicted)
		},
		"credentials that are revoked end the drain": func(t *testing.T, c *cluster) {
			refuse(c, refusedByBudget())
			c.PrependReactor("list", "nodes", func(k8stesting.Action) (bool, runtime.Object, error) {
				return time.Since(c.started) > time.Second, nil, apierrors.NewUnauthorized("expired")
			})
			time.AfterFunc(10*time.Second, c.dropWatches)

			c.fails(finding.Credentials, "expired")
			assert.Less(t, time.Since(c.started), 30*time.Second)
		},
		"nothing is sent while the watches are broken": func(t *testing.T, c *cluster) {
			refuse(c, refusedByBudget())

			var sent int

			c.PrependReactor("list", "nodes", func(k8stesting.Action) (bool, runtime.Object, error) {
				return time.Since(c.started) > time.Second, nil, apierrors.NewServiceUnavailable("restarting")
			})
			time.AfterFunc(10*time.Second, c.dropWatches)
			c.after(12*time.Second, func() { sent = len(c.attempts) })

			c.fails(finding.Timeout, "the Kubernetes API is not answering")
			assert.Len(t, c.attempts, sent)
		},
	})
}

func TestWorkloadsStayAvailable(t *testing.T) {
	runAll(t, map[string]func(*testing.T, *cluster){
		"the last Ready pod goes once a replacement is Ready": func(t *testing.T, c *cluster) {
			c.deploy("web", 3)

			c.succeeds()
			assert.Empty(t, c.left())
			assert.Equal(t, 1, c.fewestReady["web"])
		},
		"it outlives a replacement that never starts": func(t *testing.T, c *cluster) {
			c.deploy("web", 2)
			c.neverReady = true

			c.fails(finding.Timeout, "is kept until another is Ready. 1 of 2 pods are Ready")
			assert.Equal(t, []string{"web-1"}, c.left())
		},
		"for a reboot it goes once the scheduler has found no room": func(t *testing.T, c *cluster) {
			c.deploy("web", 2)
			c.noRoom = true

			c.succeeds()
			assert.Subset(t, c.codes(), []string{"downtime", "no_eligible_node"})
			assert.Greater(t, c.evictedAt["web-1"], 15*time.Second)
		},
		"for a removal it stays": func(t *testing.T, c *cluster) {
			c.deploy("web", 2)
			c.noRoom, c.opts.Purpose = true, forecast.Removal

			c.fails(forecast.NoEligibleNode, "is Pending (no room)")
			assert.Equal(t, []string{"web-1"}, c.left())
		},
		"a workload that is deleted meanwhile is not awaited": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.replicas["web"] = 0
			c.after(10*time.Second, func() { c.remove(appsv1.SchemeGroupVersion.WithResource("deployments"), "web") })

			c.succeeds()
			assert.InDelta(t, 12, time.Since(c.started).Seconds(), 2)
		},
		"a surge moves one replica past its budget with no gap": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.guard("web", 1)
			c.opts.Surge = true

			assert.Equal(t, []string{"shop/web-0"}, c.succeeds().Evicted)
			assert.Equal(t, 1, c.fewestReady["web"])
		},
		"an interrupted surge gives the pod back": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.opts.Surge, c.neverReady = true, true

			ctx, cancel := context.WithCancel(t.Context())
			c.after(10*time.Second, cancel)

			_, err := c.drainUntil(ctx)
			require.Equal(t, finding.Interrupted, finding.Reason(err), err)
			assert.Len(t, c.pods(), 2)

			for _, pod := range c.pods() {
				assert.Equal(t, "h", pod.Labels["pod-template-hash"], pod.Name)
			}
		},
		"the uncordon waits for a pod that had no node": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.noRoom = true
			c.succeeds()

			began := time.Now()

			c.after(20*time.Second, func() { c.addPod("web-back", replicaOf("web")) })

			result, err := drain.Uncordon(t.Context(), c.client(), c.tracker, []string{"a"}, c.opts)
			require.NoError(t, err)
			assert.Equal(t, []string{"a"}, result.Uncordoned)
			assert.GreaterOrEqual(t, time.Since(began), 20*time.Second)
			assert.Empty(t, c.node("a").Annotations)
		},
	})
}

func TestPodsThatArriveWaitOrStay(t *testing.T) {
	app := func(name string) labels.Selector { return labels.SelectorFromSet(labels.Set{"app": name}) }

	runAll(t, map[string]func(*testing.T, *cluster){
		"rules skip, wait and order": func(t *testing.T, c *cluster) {
			c.deploy("early", 1)
			c.deploy("late", 1)
			c.addPod("debug")
			c.addPod("build", fixture.OwnedBy("batch/v1", "Job", "build"))
			c.opts.Rules = []forecast.Rule{
				{Selector: app("debug"), Action: forecast.Skip}, {Selector: app("build"), Action: forecast.Wait}, {Selector: app("late"), Action: forecast.Evict, Order: 1},
			}
			c.after(20*time.Second, func() { c.remove(pods, "build") })

			assert.Equal(t, []string{"shop/early-0", "shop/late-0"}, c.succeeds().Evicted)
			assert.Equal(t, []string{"debug"}, c.left())
			assert.Greater(t, c.evictedAt["late-0"], 20*time.Second)
		},
		"a finalizer is named": func(_ *testing.T, c *cluster) {
			c.deploy("held", 1, func(pod *corev1.Pod) { pod.Finalizers = []string{"example.com/hold"} })

			c.fails(finding.Timeout, "pod held-0 is past its grace period, and is held by the finalizer example.com/hold")
		},
		"a pod that is bound late is evicted too": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.after(time.Second/2, func() { c.deploy("late", 4) })

			assert.Len(t, c.succeeds().Evicted, 5)
		},
		"unless it may not be": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.after(time.Second/2, func() { c.addPod("bare") })

			c.fails(forecast.UnmanagedPod, "a pod arrived")
			assert.NotContains(t, c.attempts, "bare")
		},
		"a pod that comes back in spite of the cordon is not evicted again": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.after(time.Second/2, func() { c.addPod("web-again", replicaOf("web"), fixture.Tolerating(corev1.TaintNodeUnschedulable)) })

			c.succeeds()
			assert.Equal(t, []string{"web-again"}, c.left())
			assert.Contains(t, c.codes(), "returns_to_node")
		},
		"nor is one that another scheduler keeps putting back": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.intercept = func(pod string, evict func() error) error {
				c.addPod(pod+"x", replicaOf("web"))

				return evict()
			}

			assert.Len(t, c.succeeds().Evicted, 4)
			assert.Contains(t, c.codes(), "returns_to_node")
		},
		"a cordon that someone lifts stops the drain": func(_ *testing.T, c *cluster) {
			c.deploy("web", 2)
			c.after(time.Second/2, func() { c.editNode(func(node *corev1.Node) { node.Spec.Unschedulable = false }) })

			c.fails(drain.CordonLost)
		},
	})
}

func TestANodeThatIsNotReady(t *testing.T) {
	guarded := func(c *cluster) {
		c.deploy("api", 1)
		c.guard("api", 1)
		c.accept("pdb_never_allows")
		c.after(time.Second, func() { c.setNodeReady(corev1.ConditionUnknown) })
	}

	runAll(t, map[string]func(*testing.T, *cluster){
		"is not waited for": func(t *testing.T, c *cluster) {
			c.deploy("web", 1)
			c.addPod("bare")
			c.setNodeReady(corev1.ConditionUnknown)

			assert.Equal(t, []string{"shop/web-0"}, c.succeeds().Evicted)
			assert.Equal(t, []string{"bare", "web-0"}, c.left())
			assert.Less(t, time.Since(c.started), time.Second)
		},
		"for a moment does not end the drain": func(t *testing.T, c *cluster) {
			guarded(c)
			c.after(10*time.Second, func() { c.setNodeReady(corev1.ConditionTrue) })
			c.after(30*time.Second, func() { c.remove(budgets, "api") })

			c.succeeds()
			assert.Empty(t, c.left())
			assert.NotContains(t, c.codes(), "dead_node")
		},
		"for longer has its pods left, and evicted after all once it is back": func(t *testing.T, c *cluster) {
			guarded(c)
			c.deploy("slow", 1)
			c.neverReady = true
			c.after(30*time.Second, func() {
				c.setNodeReady(corev1.ConditionTrue)
				c.remove(budgets, "api")
				c.neverReady = false
			})

			c.succeeds()
			assert.Contains(t, c.codes(), "dead_node")
			assert.Empty(t, c.left())
		},
	})
}

func TestVolumes(t *testing.T) {
	// rebuilding gives a the only healthy replica of a Longhorn volume, and returns what ends the rebuild on b.
	rebuilding := func(t *testing.T, c *cluster) func(*unstructured.Unstructured) {
		t.Helper()
		c.addPod("manager", fixture.Labelled("longhorn.io/component=instance-manager"), fixture.OwnedBy("longhorn.io/v1beta2", "InstanceManager", "a"))
		require.NoError(t, c.dynamic.Tracker().Add(fixture.LonghornReplica("vol", "a")))
		require.NoError(t, c.dynamic.Tracker().Add(fixture.LonghornRebuilding("vol", "b")))

		return func(replica *unstructured.Unstructured) {
			assert.False(t, c.node("a").Spec.Unschedulable, "the node was cordoned during the rebuild")
			assert.NoError(t, c.dynamic.Tracker().Update(longhorn("replicas"), replica, ""))
		}
	}

	runAll(t, map[string]func(*testing.T, *cluster){
		"an evicted pod's volume has to detach": func(t *testing.T, c *cluster) {
			claim, volume := fixture.Storage(namespace, "data", "")
			c.add(claim)
			c.deploy("db", 1, fixture.Claiming("data"))
			require.NoError(t, c.Tracker().Add(volume))
			require.NoError(t, c.Tracker().Add(&storagev1.VolumeAttachment{
				ObjectMeta: metav1.ObjectMeta{Name: "attached"},
				Spec:       storagev1.VolumeAttachmentSpec{NodeName: "a", Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &volume.Name}},
			}))

			c.fails(finding.Timeout, "volume shop-data of this claim is still attached")
		},
		"a Longhorn rebuild is waited for before the cordon": func(t *testing.T, c *cluster) {
			end := rebuilding(t, c)
			c.after(30*time.Second, func() { end(fixture.LonghornReplica("vol", "b")) })

			c.succeeds()
			assert.Greater(t, c.evictedAt["manager"], 30*time.Second)
			assert.Equal(t, []string{"volume_rebuilding"}, c.codes())
		},
		"one that does not end changes nothing": func(t *testing.T, c *cluster) {
			rebuilding(t, c)

			c.fails(finding.Timeout, "nothing was changed", "until another is rebuilt")
		},
		"one that is given up leaves a removal refused": func(t *testing.T, c *cluster) {
			rebuilding(t, c)
			c.opts.Purpose = forecast.Removal
			c.after(31*time.Second, func() { assert.NoError(t, c.dynamic.Tracker().Delete(longhorn("replicas"), "", "vol-r-b")) })

			c.fails(forecast.VolumePinned, "nothing was changed")
		},
	})
}
