package forecast_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
)

// removal makes every proved lack of a node a blocker, so that the stories tell proof from doubt.
func removal(given func(*world)) func(*world) {
	return func(w *world) { w.opts.Purpose = forecast.Removal; given(w) }
}

func TestWherePodsLand(t *testing.T) {
	priority := func(value int32) Trait { return func(pod *corev1.Pod) { pod.Spec.Priority = &value } }
	full := func(w *world) { w.deployment("filler", "b c", CPU("4")) }

	runCases(t, map[string]testCase{
		"a pod with no other node waits out a reboot": {
			given:    func(w *world) { w.deployment("web", "a", NodeSelector(host+"=a")) },
			findings: "downtime no_eligible_node", outcomes: "waits", says: []string{"2 outside its node selector"},
		},
		"each node's own obstacle is counted": {
			given: removal(func(w *world) {
				w.deployment("web", "a b")
				w.node("b").Spec.Unschedulable = true
				w.node("c").Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
			}),
			findings: "no_eligible_node!", outcomes: "blocked", says: []string{"1 cordoned, 1 with a taint"},
		},
		"requests are packed together": {
			given:    removal(func(w *world) { w.deployment("web", "a a a", CPU("1")); w.deployment("filler", "b c", CPU("3")) }),
			findings: "no_eligible_node!", outcomes: "moves moves blocked", says: []string{"1 of its pods", "2 short of cpu"},
		},
		"an extended resource must be offered": {
			given:    removal(func(w *world) { w.deployment("ml", "a b", Requesting("example.com/gpu", "1")) }),
			findings: "no_eligible_node!", outcomes: "blocked", says: []string{"short of example.com/gpu"},
		},
		"a node takes only so many pods": {
			given: removal(func(w *world) {
				w.Nodes = w.Nodes[:2]
				w.node("b").Status.Allocatable[corev1.ResourcePods] = resource.MustParse("1")
				w.deployment("web", "a b")
			}),
			findings: "no_eligible_node!", outcomes: "blocked", says: []string{"at the pod limit"},
		},
		"a host port has one holder": {
			given:    removal(func(w *world) { w.deployment("web", "a b", HostPort(80)); w.deployment("other", "c", HostPort(80)) }),
			findings: "no_eligible_node!", outcomes: "blocked", says: []string{"2 with its host port taken"},
		},
		"workloads that cannot all fit are blocked, though none is to blame": {
			given: removal(func(w *world) {
				w.deployment("x", "a b", CPU("2"))
				w.deployment("y", "a b", CPU("2"))
				w.deployment("filler", "c", CPU("1"))
			}),
			findings: "no_eligible_node!", outcomes: "moves blocked", says: []string{"do not all fit"},
		},
		"a packing that another order would solve is only a warning": {
			given: removal(func(w *world) {
				w.deployment("filler", "b c", CPU("1"))
				w.deployment("more", "c", CPU("2"))
				w.job("small", "a", 6)
				CPU("1")(w.Pods[3])
				w.job("wide", "a", 6)
				CPU("3")(w.Pods[4])
			}),
			findings: "no_eligible_node", outcomes: "moves unknown", says: []string{"depending on the scheduler"},
		},
		"another pod's anti-affinity closes its node": {
			given:    removal(func(w *world) { w.deployment("web", "a"); w.deployment("hermit", "b c", Avoiding("web", host)) }),
			findings: "no_eligible_node! downtime", outcomes: "blocked", says: []string{"another pod's anti-affinity"},
		},
		"a pod follows the one that it is drawn to": {
			given:    removal(func(w *world) { w.deployment("cache", "a", Beside("web", host)); w.deployment("web", "a") }),
			findings: "downtime downtime", outcomes: "moves moves",
		},
		"pods drawn to each other move only once all have gone": {
			given:    func(w *world) { w.deployment("web", "a a", Beside("web", host)) },
			findings: "downtime", outcomes: "moves moves", says: []string{"before its last Ready pod has gone"},
		},
		"the drained node counts as an empty domain": {
			given:    func(w *world) { w.deployment("web", "a b c", Spread(host, 1, corev1.NodeInclusionPolicyIgnore)) },
			findings: "no_eligible_node", outcomes: "waits", says: []string{"nodeTaintsPolicy: Honor"},
		},
		"unless the spread honours taints": {
			given: func(w *world) { w.deployment("web", "a b c", Spread(host, 1, corev1.NodeInclusionPolicyHonor)) }, outcomes: "moves",
		},
		"a local volume pins its pod": {
			given:    removal(func(w *world) { w.storage("data", host+"=a"); w.statefulSet("db", "a", Claiming("data")) }),
			findings: "volume_pinned! volume_pinned! downtime", outcomes: "blocked", says: []string{"claim shop/data"},
		},
		"a zonal volume moves within its zone": {
			given:    removal(func(w *world) { w.storage("data", zone+"=east"); w.statefulSet("db", "a", Claiming("data")) }),
			findings: "downtime", outcomes: "moves",
		},
		"a zone label on a volume counts too": {
			given: removal(func(w *world) {
				_, volume := w.storage("data", "")
				volume.Labels = map[string]string{zone: "west__north"}
				w.statefulSet("db", "c", Claiming("data"))
			}),
			nodes: "c", findings: "volume_pinned! downtime", outcomes: "blocked",
		},
		"a StatefulSet recreates nothing behind a pod that waits": {
			given:    func(w *world) { w.storage("data", host+"=a"); Claiming("data")(w.statefulSet("db", "a a b")[0]) },
			findings: "volume_pinned", outcomes: "waits waits",
		},
		"nor behind one that is broken on another node": {
			given:    func(w *world) { unready(w.statefulSet("db", "b a c")[0]) },
			findings: "already_unhealthy already_unhealthy", outcomes: "ends", says: []string{"recreates pod db-1 only once db-0 is Ready"},
		},
		"nor behind one that a dead node cannot stop": {
			given: func(w *world) {
				w.statefulSet("db", "b a c")[0].DeletionTimestamp = &metav1.Time{Time: w.Now}
				w.kill("b")
			},
			findings: "already_unhealthy already_unhealthy", outcomes: "ends",
		},
		"a broken pod of a higher ordinal holds nothing up": {
			given: func(w *world) { unready(w.statefulSet("db", "b a c")[2]) }, findings: "already_unhealthy", outcomes: "moves",
		},
		"nor does any in a parallel StatefulSet": {
			given: func(w *world) {
				unready(w.statefulSet("db", "b a c")[0])
				w.StatefulSets[0].Spec.PodManagementPolicy = appsv1.ParallelPodManagement
			},
			findings: "already_unhealthy", outcomes: "moves",
		},
		"no pod of a batch moves within it": {
			given: func(w *world) { w.deployment("web", "a c", Avoiding("web", host)) },
			nodes: "a b", findings: "no_eligible_node", outcomes: "waits",
		},
		"a pod that tolerates the cordon and prefers its node returns": {
			given:    func(w *world) { w.deployment("web", "a b", Tolerating(corev1.TaintNodeUnschedulable), Preferring("a")) },
			findings: "returns_to_node", outcomes: "returns",
		},
		"one that only tolerates it does not block a removal": {
			given:    removal(func(w *world) { w.deployment("web", "a b", Tolerating(corev1.TaintNodeUnschedulable)) }),
			findings: "returns_to_node", outcomes: "moves",
		},
		"a template that names the node does": {
			given:    removal(func(w *world) { w.deployment("web", "a", On("a")) }),
			findings: "returns_to_node! downtime", outcomes: "blocked",
		},
		"a refused replacement blocks a reboot too": {
			given:    func(w *world) { w.deployment("web", "a b"); w.admission("web", forecast.Refused) },
			findings: "admission_refused!", outcomes: "blocked", says: []string{"the server's words"},
		},
		"a full quota has room for a pod in exchange": {
			given: func(w *world) { w.deployment("web", "a b"); w.admission("web", forecast.QuotaFull) }, outcomes: "moves",
		},
		"preemption is unknown": {
			given:    removal(func(w *world) { full(w); w.job("urgent", "a", 6); CPU("1")(w.Pods[2]); priority(10)(w.Pods[2]) }),
			findings: "placement_unknown", outcomes: "unknown", says: []string{"preempting"},
		},
		"preemption does not lift a selector": {
			given:    removal(func(w *world) { full(w); w.deployment("web", "a", priority(10), NodeSelector(host+"=a")) }),
			findings: "no_eligible_node! downtime", outcomes: "blocked",
		},
		"another scheduler is unknown": {
			given: removal(func(w *world) {
				w.deployment("web", "a b", CPU("9"), func(p *corev1.Pod) { p.Spec.SchedulerName = "batch" })
			}),
			findings: "placement_unknown", outcomes: "unknown", says: []string{`"batch"`},
		},
		"a device claim is unknown": {
			given: removal(func(w *world) {
				w.deployment("ml", "a b", func(p *corev1.Pod) { p.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} })
			}),
			findings: "placement_unknown", outcomes: "unknown",
		},
		"an autoscaler is unknown": {
			given:    removal(func(w *world) { w.deployment("web", "a b c", CPU("3")); w.pod("cluster-autoscaler-0", "c") }),
			findings: "placement_unknown", outcomes: "unknown",
		},
	})
}

func TestAvailability(t *testing.T) {
	surging := func(given func(*world), traits ...Trait) func(*world) {
		return func(w *world) { w.opts.Surge = true; w.deployment("web", "a", traits...); given(w) }
	}
	refused := func(why string, given func(*world), traits ...Trait) testCase {
		return testCase{given: surging(given, traits...), findings: "downtime surge_refused", outcomes: "moves", says: []string{why}}
	}

	runCases(t, map[string]testCase{
		"three replicas on one node stay up": {given: func(w *world) { w.deployment("web", "a a a") }, outcomes: "moves moves moves"},
		"but not without keep_available": {
			given:    func(w *world) { w.deployment("web", "a a a"); w.opts.KeepAvailable = false },
			findings: "downtime", outcomes: "moves moves moves",
		},
		"a single replica is down for a moment": {
			given: func(w *world) { w.deployment("web", "a") }, findings: "downtime", outcomes: "moves", says: []string{"surge: true"},
		},
		"a replica on a dead node does not count": {
			given:    func(w *world) { w.deployment("web", "a b"); w.node("b").Status.Conditions = nil },
			findings: "already_unhealthy downtime", outcomes: "moves",
		},
		"surge leaves no gap, even under a budget of all": {given: surging(func(w *world) { w.budget(MinAvailable("web", "1")) }), outcomes: "surges"},
		"Recreate forbids a second copy": refused("Recreate", func(w *world) {
			w.Deployments[0].Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}),
		"so does maxSurge 0": refused("maxSurge is 0", func(w *world) {
			w.Deployments[0].Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromString("0%"))}
		}),
		"so does a ReadWriteOnce claim": refused(`claim "data"`, func(w *world) { w.storage("data", "") }, Claiming("data")),
		"so does a full quota":          refused("would refuse it", func(w *world) { w.admission("web", forecast.QuotaFull) }),
		"so does a Service that selects on the hash": refused(`Service "front"`, func(w *world) {
			w.Services = []*corev1.Service{{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "front"}, Spec: corev1.ServiceSpec{Selector: map[string]string{"pod-template-hash": "h1"}},
			}}
		}),
		"so does anti-affinity to the first": refused("nowhere to run", func(w *world) { w.Nodes = w.Nodes[:2] }, Avoiding("web", zone)),
	})
}

func TestTogether(t *testing.T) {
	for name, c := range map[string]struct {
		given func(*world)
		why   string
	}{
		"pods that move may share a batch":  {func(w *world) { w.deployment("web", "a b c"); w.budget(MaxUnavailable("web", "1")) }, ""},
		"so may pods that wait in any case": {func(w *world) { w.osd("0", "a"); w.osd("1", "b") }, ""},
		"a budget may spare only one": {func(w *world) {
			w.deployment("web", "a b c", Avoiding("web", host))
			w.budget(MaxUnavailable("web", "1"))
		}, "shop/web could not leave a, b together"},
		"the rest must have room": {func(w *world) { w.deployment("web", "a b", CPU("3")) }, "no room for shop/web"},
		"a workload must not lose all its pods": {func(w *world) {
			w.deployment("web", "a b", NodeSelector(zone+"=east"), Avoiding("web", host))
		}, "shop/web would have no Ready pod"},
		"a volume must not lose all its replicas": {func(w *world) {
			w.longhorn(LonghornPolicy("always-allow"), LonghornReplica("vol", "b"))
		}, "Longhorn volume vol"},
		"an operator's budget opens for one node": {func(w *world) {
			w.osd("0", "a")
			w.osd("1", "b")
			w.budget(Selecting(MaxUnavailable("", "1"), "rook-ceph-osd", "app=rook-ceph-osd"))
		}, "managed by Rook"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			c.given(w)

			ok, why := forecast.New(w.Objects).Together(strings.Fields("a b"), w.opts)
			assert.Equal(t, c.why == "", ok, why)
			assert.Contains(t, why, c.why)
		})
	}
}

func TestReadAdmission(t *testing.T) {
	forbidden := func(text string) error {
		return apierrors.NewForbidden(corev1.Resource("pods"), "web-x", errors.New(text))
	}

	for name, c := range map[string]struct {
		err  error
		want forecast.Verdict
	}{
		"no error":             {nil, forecast.Admitted},
		"Pod Security":         {forbidden(`violates PodSecurity "restricted:latest"`), forecast.Refused},
		"a webhook's denial":   {apierrors.NewBadRequest(`admission webhook "x" denied the request: no`), forecast.Refused},
		"a webhook's failure":  {apierrors.NewInternalError(errors.New("failed calling webhook")), forecast.Undecided},
		"a webhook's scruples": {apierrors.NewBadRequest(`admission webhook "x" does not support dry run`), forecast.Undecided},
		"our own permissions":  {forbidden(`User "u" cannot create resource "pods" in API group ""`), forecast.NotAllowed},
		"a full quota":         {forbidden("exceeded quota: q, requested: pods=1, used: pods=3, limited: pods=3"), forecast.QuotaFull},
		"an overspent quota": {
			forbidden("exceeded quota: q, requested: cpu=1,pods=1, used: cpu=2500m,pods=3, limited: cpu=2,pods=3"), forecast.Refused,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := forecast.ReadAdmission(c.err)
			assert.Equal(t, c.want, got.Verdict)
			assert.NotContains(t, got.Message, "web-x")
		})
	}
}
