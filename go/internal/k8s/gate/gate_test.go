package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/k8s/gate"
)

// judge runs a gate's check of that kind on an object, which is given as the inside of a YAML mapping.
func judge(t *testing.T, spec gate.Spec, kind, fields string, since time.Time) []gate.Failure {
	t.Helper()

	if !strings.Contains(fields, "metadata:") {
		fields = "metadata: {name: x, generation: 2}, " + fields
	}

	text, err := yaml.YAMLToJSON([]byte("{apiVersion: v1, kind: " + kind + ", " + fields + "}"))
	require.NoError(t, err)

	object := &unstructured.Unstructured{}
	require.NoError(t, object.UnmarshalJSON(text))

	checks, err := gate.Compile([]gate.Spec{spec})
	require.NoError(t, err)

	for _, check := range checks {
		if check.Kind == kind {
			return check.Judge(object, since)
		}
	}

	require.FailNow(t, "the gate has no check of "+kind)

	return nil
}

func said(failures []gate.Failure) string {
	var texts []string

	for _, failure := range failures {
		_, text, _ := strings.Cut(failure.Message, ": ")
		texts = append(texts, text)
	}

	return strings.Join(texts, "; ")
}

func TestReadyMadeGates(t *testing.T) {
	const (
		ready    = `conditions: [{type: Ready, status: "True"}]`
		notReady = `conditions: [{type: Ready, status: "False", message: broken}]`
		healthy  = "phase: Cluster in healthy state"
	)

	warn := func(details string) string {
		return "status: {ceph: {health: HEALTH_WARN, details: {" + details + "}}}"
	}

	for name, c := range map[string]struct{ gate, kind, fields, want string }{
		"a Ready Cilium agent passes":            {"cilium", "Pod", "status: {" + ready + "}", ""},
		"one with no status does not":            {"cilium", "Pod", "spec: {}", "it is not Ready"},
		"Cilium needs one operator":              {"cilium", "Deployment", "status: {}", "no replica is available"},
		"and no more than one":                   {"cilium", "Deployment", "spec: {replicas: 2}, status: {availableReplicas: 1}", ""},
		"a reconciled Kustomization passes":      {"flux", "Kustomization", "status: {observedGeneration: 2, " + ready + "}", ""},
		"readiness of an older generation fails": {"flux", "Kustomization", "status: {observedGeneration: 1, " + ready + "}", "its latest change has not been reconciled"},
		"a failed release says why":              {"flux", "HelmRelease", "status: {observedGeneration: 2, " + notReady + "}", "broken"},
		"a suspended one is passed over":         {"flux", "HelmRelease", "spec: {suspend: true}, status: {" + notReady + "}", ""},
		"HEALTH_OK passes":                       {"rook-ceph", "CephCluster", "status: {ceph: {health: HEALTH_OK}}", ""},
		"no status fails":                        {"rook-ceph", "CephCluster", "spec: {}", "health not reported"},
		"an allowed flag passes":                 {"rook-ceph", "CephCluster", warn(`OSDMAP_FLAGS: {message: "noout flag(s) set"}`), ""},
		"but not with another beside it":         {"rook-ceph", "CephCluster", warn(`OSDMAP_FLAGS: {message: "noout,pause flag(s) set"}`), "OSDMAP_FLAGS: noout,pause flag(s) set"},
		"an allowed warning hides no other":      {"rook-ceph", "CephCluster", warn(`RECENT_CRASH: {message: x}, OSD_DOWN: {message: 1 down}`), "OSD_DOWN: 1 down"},
		"HEALTH_ERR is never allowed":            {"rook-ceph", "CephCluster", "status: {ceph: {health: HEALTH_ERR, details: {RECENT_CRASH: {message: x}}}}", "health HEALTH_ERR"},
		"Rook's standing budget passes":          {"rook-ceph", "PodDisruptionBudget", "metadata: {name: rook-ceph-osd}, spec: {maxUnavailable: 1}", ""},
		"so does someone else's":                 {"rook-ceph", "PodDisruptionBudget", "spec: {maxUnavailable: 0}", ""},
		"its shield of a host does not": {
			"rook-ceph", "PodDisruptionBudget", "metadata: {name: rook-ceph-osd-host-w2}, spec: {maxUnavailable: 0}", "Rook allows no OSD there to stop until Ceph has recovered",
		},
		"a healthy volume passes":        {"longhorn", "Volume", "status: {state: attached, robustness: healthy}", ""},
		"a detached one passes":          {"longhorn", "Volume", "status: {state: detached, robustness: unknown}", ""},
		"a rebuilding one does not":      {"longhorn", "Volume", "status: {state: attached, robustness: degraded}", "robustness degraded"},
		"nor a faulted one":              {"longhorn", "Volume", "status: {state: detached, robustness: faulted}", "robustness faulted"},
		"nor a Longhorn node that's out": {"longhorn", "Node", "status: {" + notReady + "}", "broken"},
		"a volume with no room says so":  {"longhorn", "Volume", `status: {robustness: degraded, conditions: [{type: Scheduled, status: "False"}]}`, "robustness degraded: no node can take a new replica, so add one or lower numberOfReplicas"},
		"a whole database passes":        {"cloudnative-pg", "Cluster", "spec: {instances: 3}, status: {readyInstances: 3, " + healthy + "}", ""},
		"one that lacks a replica fails": {"cloudnative-pg", "Cluster", "spec: {instances: 3}, status: {readyInstances: 2, " + healthy + "}", "2 of 3 instances are ready (Cluster in healthy state)"},
		"a hibernating one passes":       {"cloudnative-pg", "Cluster", `metadata: {name: x, annotations: {cnpg.io/hibernation: "on"}}, spec: {instances: 3}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, said(judge(t, gate.Spec{Name: c.gate, Allow: []string{"noout", "RECENT_CRASH"}}, c.kind, c.fields, time.Time{})))
		})
	}
}

func TestReadyMadeGatesCountWhatIsDown(t *testing.T) {
	warn := func(details string) string {
		return "status: {ceph: {health: HEALTH_WARN, details: {" + details + "}}}"
	}

	for name, c := range map[string]struct {
		gate, kind, fields string
		want               int
	}{
		"OSDs":                    {"rook-ceph", "CephCluster", warn(`OSD_DOWN: {message: "12 osds down"}`), 12},
		"monitors":                {"rook-ceph", "CephCluster", warn(`MON_DOWN: {message: "2/5 mons down, quorum a,b,c"}`), 2},
		"not a count that drifts": {"rook-ceph", "CephCluster", warn(`SLOW_OPS: {message: "7 slow ops"}`), 0},
		"database instances":      {"cloudnative-pg", "Cluster", "spec: {instances: 3}, status: {readyInstances: 1}", 2},
	} {
		t.Run(name, func(t *testing.T) {
			failures := judge(t, gate.Spec{Name: c.gate}, c.kind, c.fields, time.Time{})

			require.Len(t, failures, 1)
			assert.Equal(t, c.want, failures[0].Extent)
		})
	}
}

func TestAReadingCountsOnlyIfItIsFromAfterTheGivenTime(t *testing.T) {
	since := time.Date(2030, 1, 1, 12, 0, 0, 500, time.UTC)

	for read, stale := range map[string]bool{`"2030-01-01T12:00:01Z"`: false, `"2030-01-01T13:00:00+01:00"`: true, `"never"`: true, "null": true} {
		failures := judge(t, gate.Spec{Name: "rook-ceph"}, "CephCluster", "status: {ceph: {health: HEALTH_OK, lastChecked: "+read+"}}", since)

		assert.Equal(t, stale, len(failures) == 1 && failures[0].Stale, read)
	}
}

func TestOwnGates(t *testing.T) {
	own := func(kind, condition, fields string) []gate.Failure {
		return judge(t, gate.Spec{Name: "own", Kind: kind, Condition: condition}, kind, fields, time.Time{})
	}

	t.Run("a missing field fails instead of passing", func(t *testing.T) {
		assert.Contains(t, said(own("Thing", "self.status.ok", "spec: {}")), "no such key: status")
	})

	t.Run("a value of another type fails", func(t *testing.T) {
		assert.Contains(t, said(own("Thing", "self.spec.ok", `spec: {ok: "true"}`)), "neither true")
	})

	t.Run("a runaway expression is cut short", func(t *testing.T) {
		items := "spec: {n: [" + strings.Repeat("1,", 200) + "1]}"

		assert.Contains(t, said(own("Thing", "self.spec.all(k, self.spec[k].all(a, self.spec[k].all(b, self.spec[k].all(c, a == c))))", items)), "cost limit")
	})

	t.Run("a Secret's data is never quoted", func(t *testing.T) {
		failures := own("Secret", "[self.data.key]", "data: {key: marker}")

		require.Len(t, failures, 1)
		assert.NotContains(t, failures[0].Message+failures[0].Key, "marker")
	})

	t.Run("a DaemonSet's pod is the same problem under a new name", func(t *testing.T) {
		key := func(name, node string) string {
			return own("Pod", "false", "metadata: {name: "+name+", ownerReferences: [{kind: DaemonSet, name: d, controller: true}]}, spec: {nodeName: "+node+"}")[0].Key
		}

		assert.Equal(t, key("a", "w1"), key("b", "w1"))
		assert.NotEqual(t, key("a", "w1"), key("a", "w2"))
	})
}

func TestEveryMistakeIsNamedAtOnce(t *testing.T) {
	mistakes := map[string]gate.Spec{
		"there are cilium, cloudnative-pg": {Name: "ceph"},
		"needs both kind and condition":    {Name: "flux", Kind: "Pod"},
		"undeclared reference to 'object'": {Name: "a", Kind: "Pod", Condition: "object.ok"},
		"must give a bool":                 {Name: "b", Kind: "Pod", Condition: "1 + 1"},
		"label_selector":                   {Name: "c", Kind: "Pod", Condition: "true", LabelSelector: "a in"},
		"api_version":                      {Name: "d", Kind: "Pod", Condition: "true", APIVersion: "a/b/c"},
		"OSD_DOWN cannot be allowed":       {Name: "rook-ceph", Allow: []string{"OSD_DOWN"}},
		"health HEALTH_ERR cannot be":      {Name: "rook-ceph", Allow: []string{"health HEALTH_ERR"}},
		"HEALTH_WARN cannot be allowed":    {Name: "rook-ceph", Allow: []string{"HEALTH_WARN"}},
	}

	var specs []gate.Spec
	for _, spec := range mistakes {
		specs = append(specs, spec)
	}

	_, err := gate.Compile(specs)

	for text := range mistakes {
		assert.ErrorContains(t, err, text)
	}
}
