package forecast_test

import (
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "daytwo.talos/internal/k8s/forecast/fixture"
)

func TestBudgets(t *testing.T) {
	runCases(t, map[string]testCase{
		"a budget with one to spare lets all go in turn": {
			given: func(w *world) {
				w.deployment("web", "a a a")
				w.budget(MaxUnavailable("web", "1"))
				w.opts.KeepAvailable = false
			},
			outcomes: "moves moves moves",
		},
		"a floor of all replicas never allows": {
			given:    func(w *world) { w.deployment("api", "a b"); w.budget(MinAvailable("api", "2")) },
			findings: "pdb_never_allows!", outcomes: "blocked",
			says: []string{`shop/api: budget "api" wants 2 of 2 replicas available, so no pod can ever leave.`, "Raise replicas to 3, or lower minAvailable to 1."},
		},
		"a percentage as floor rounds up": {
			given:    func(w *world) { w.deployment("api", "a b"); w.budget(MinAvailable("api", "51%")) },
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"rounds up"},
		},
		"a percentage as ceiling rounds up too": {
			given:    func(w *world) { w.deployment("api", "a"); w.budget(MaxUnavailable("api", "10%")) },
			findings: "downtime", outcomes: "moves",
		},
		"an empty selector matches every pod, and overlaps": {
			given: func(w *world) {
				w.deployment("api", "a b")
				w.budget(MaxUnavailable("api", "1"))
				w.budget(Selecting(MaxUnavailable("", "1"), "all", ""))
			},
			findings: "pdb_overlap!", outcomes: "blocked", says: []string{`"api", "all"`},
		},
		"no selector matches no pod": {
			given:    func(w *world) { w.deployment("api", "a b"); w.budget(MinAvailable("api", "2")).Spec.Selector = nil },
			outcomes: "moves",
		},
		"deleting overrides budgets": {
			given: func(w *world) {
				w.deployment("api", "a b")
				w.budget(MinAvailable("api", "2"))
				w.opts.DisableEviction = true
			},
			outcomes: "moves",
		},
		"a pending pod is not asked about": {
			given:    func(w *world) { w.starting(w.deployment("api", "a b")[0]); w.budget(MinAvailable("api", "2")) },
			findings: "already_unhealthy", outcomes: "moves",
		},
		"a ceiling over a Job cannot work": {
			given:    func(w *world) { w.job("build", "a", 6); w.budget(MaxUnavailable("build", "1")) },
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"a Job does not have"},
		},
		"a ceiling over bare pods cannot work": {
			given:    func(w *world) { w.pod("debug", "a"); w.budget(MaxUnavailable("debug", "1")); w.opts.Force = true },
			findings: "pdb_never_allows! unmanaged_pod", outcomes: "blocked",
		},
		"broken pods hold their own budget shut": {
			given:    func(w *world) { unready(w.deployment("api", "a b")...); w.budget(MaxUnavailable("api", "1")) },
			findings: "pdb_never_allows! already_unhealthy", outcomes: "blocked", says: []string{"api-1 is not Ready", "AlwaysAllow"},
		},
		"AlwaysAllow lets broken pods go": {
			given: func(w *world) {
				unready(w.deployment("api", "a b")...)
				w.budget(MaxUnavailable("api", "1")).Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
			},
			findings: "already_unhealthy", outcomes: "moves",
		},
		"a broken pod goes while the floor is met": {
			given:    func(w *world) { unready(w.deployment("api", "a b")[0]); w.budget(MinAvailable("api", "1")) },
			findings: "already_unhealthy", outcomes: "moves",
		},
		"a pod that is starting elsewhere only delays": {
			given:    func(w *world) { w.starting(w.deployment("api", "a b c")[2]); w.budget(MaxUnavailable("api", "1")) },
			findings: "already_unhealthy pdb_waiting", outcomes: "moves",
		},
		"a pod that is yet to be created only delays": {
			given:    func(w *world) { w.deployment("api", "a b c"); w.Pods = w.Pods[:2]; w.budget(MinAvailable("api", "2")) },
			findings: "already_unhealthy pdb_waiting", outcomes: "moves",
		},
		"a pod that is Pending for good is a deadlock": {
			given: func(w *world) {
				w.Nodes = w.Nodes[:2]
				unschedulable(w.deployment("api", "a b c", Avoiding("api", host))[2])
				w.budget(MaxUnavailable("api", "1"))
			},
			findings: "pdb_deadlock! already_unhealthy", outcomes: "blocked",
		},
		"a replacement with no node deadlocks the next eviction": {
			given: func(w *world) {
				w.deployment("api", "a a", NodeSelector(host+"=a"))
				w.budget(MaxUnavailable("api", "1"))
			},
			findings: "pdb_deadlock! no_eligible_node", outcomes: "waits blocked",
		},
		"one pod that cannot move is within its budget": {
			given: func(w *world) {
				w.deployment("api", "a b c", Avoiding("api", host))
				w.budget(MaxUnavailable("api", "1"))
			},
			findings: "no_eligible_node", outcomes: "waits",
		},
		"an autoscaler turns a deadlock into a warning": {
			given: func(w *world) {
				w.deployment("api", "a a", NodeSelector(host+"=a"))
				w.budget(MaxUnavailable("api", "1"))
				w.Autoscaled = true
			},
			findings: "pdb_deadlock placement_unknown", outcomes: "unknown unknown",
		},
		"a status behind its spec is a warning, and the spec decides": {
			given:    func(w *world) { w.deployment("api", "a b"); w.budget(MinAvailable("api", "1")).Generation = 2 },
			findings: "pdb_stale", outcomes: "moves",
		},
		"the status stands in for an unknown controller's replica count": {
			given: func(w *world) {
				w.replicas("db", "a b", nil, OwnedBy("example.com/v1", "Database", "db"))
				w.budget(MaxUnavailable("db", "1")).Status.Conditions = []metav1.Condition{
					{Type: policyv1.DisruptionAllowedCondition, Reason: policyv1.SyncFailedReason, Message: "no scale subresource"},
				}
			},
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"no scale subresource"},
		},
	})
}
