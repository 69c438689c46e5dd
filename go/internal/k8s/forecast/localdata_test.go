package forecast_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/k8s/forecast/workload"
)

func (w *world) kill(node string) { w.node(node).Status.Conditions = nil }

func TestHomeOf(t *testing.T) {
	nodes := []*corev1.Node{Node("w1", "lvm/node=w1,zone=a"), Node("w2", "lvm/node=w2,zone=b")}

	for name, c := range map[string]struct {
		key, values    string
		csi, unclaimed bool
		want           string
	}{
		"a local volume has one":                   {key: host, values: "w2", want: "w2"},
		"so has a CSI volume on the node's disk":   {key: "lvm/node", values: "w1", csi: true, want: "w1"},
		"one with a second copy has not":           {key: host, values: "w1,w2"},
		"nor one whose node is gone":               {key: host, values: "w3"},
		"nor a zone's disk on the zone's one node": {key: "zone", values: "a", csi: true},
		"nor one that nobody has claimed":          {key: host, values: "w1", unclaimed: true},
	} {
		t.Run(name, func(t *testing.T) {
			_, volume := Storage("shop", "db", c.key+"=x")
			volume.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values = strings.Split(c.values, ",")

			if !c.csi {
				volume.Spec.CSI = nil
			}

			if c.unclaimed {
				volume.Spec.ClaimRef = nil
			}

			assert.Equal(t, c.want, forecast.HomeOf(volume, nodes))
		})
	}
}

func TestLocalData(t *testing.T) {
	// Trim is what a pod's volumes must survive on their way from the API server.
	writing := func(path string, traits ...Trait) func(*world) {
		return removal(func(w *world) {
			workload.Trim(w.deployment("web", "a b", append([]Trait{HostPath(path)}, traits...)...)[0])
		})
	}
	readOnly := func(pod *corev1.Pod) { pod.Spec.Containers[0].VolumeMounts[0].ReadOnly = true }
	typed := func(kind corev1.HostPathType) Trait {
		return func(pod *corev1.Pod) { pod.Spec.Volumes[0].HostPath.Type = &kind }
	}
	failed := func(w *world) {
		_ = unstructured.SetNestedField(w.Longhorn[0].Object, "2024-06-01T00:00:00Z", "spec", "failedAt")
	}

	runCases(t, map[string]testCase{
		"a claim that no pod uses stops a removal": {
			given: removal(func(w *world) { w.storage("data", host+"=a") }), findings: "volume_pinned!", says: []string{"accept: [volume_pinned:shop/data]"},
		},
		"it does not stop a reboot":  {given: func(w *world) { w.storage("data", host+"=a") }},
		"nor the removal of another": {given: removal(func(w *world) { w.storage("data", host+"=b") })},
		"a dead node's disk still counts": {
			given:    removal(func(w *world) { w.storage("data", host+"=a"); w.statefulSet("db", "a", Claiming("data")); w.kill("a") }),
			findings: "volume_pinned! volume_pinned! dead_node", outcomes: "blocked",
		},
		"a writable hostPath stops a removal": {
			given: writing("/var/mnt/uploads"), findings: "hostpath_data!", outcomes: "blocked", says: []string{"/var/mnt/uploads", "accept: [hostpath_data:shop/web]"},
		},
		"on a dead node too": {
			given: func(w *world) { writing("/var/mnt/uploads")(w); w.kill("a") }, findings: "hostpath_data! dead_node", outcomes: "blocked",
		},
		"so does a claim on a hostPath that names no node": {
			given: removal(func(w *world) {
				_, volume := w.storage("data", "")
				volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/data"}}
				w.deployment("web", "a b", Claiming("data"))
			}),
			findings: "hostpath_data!", outcomes: "blocked",
		},
		"so does a whole disk":                    {given: writing("/dev/sdb", typed(corev1.HostPathBlockDev)), findings: "hostpath_data!", outcomes: "blocked"},
		"so does a path that only looks like one": {given: writing("/var/logbook"), findings: "hostpath_data!", outcomes: "blocked"},
		"a system path holds no data":             {given: writing("/var/log/pods/"), outcomes: "moves"},
		"nor does a socket":                       {given: writing("/var/mnt/agent", typed(corev1.HostPathSocket)), outcomes: "moves"},
		"nor a path that is only read":            {given: writing("/var/mnt/uploads", readOnly), outcomes: "moves"},
		"a reboot keeps a hostPath":               {given: func(w *world) { w.deployment("web", "a b", HostPath("/var/mnt/uploads")) }, outcomes: "moves"},
		"a DaemonSet's is about its node": {
			given: removal(func(w *world) { w.daemonSet("agent", "a", HostPath("/var/lib/agent")); w.opts.IgnoreDaemonSets = true }), outcomes: "stays",
		},
		"Longhorn's is judged by its replicas": {
			given:    removal(func(w *world) { w.longhorn(LonghornReplica("vol", "b")); HostPath("/var/lib/longhorn")(w.Pods[0]) }),
			findings: "pdb_operator", outcomes: "ends",
		},
		"a replica that failed with its node is still the last": {
			given:    removal(func(w *world) { w.longhorn(); failed(w); w.kill("a") }),
			findings: "volume_pinned! dead_node pdb_never_allows", outcomes: "ends",
		},
		"a failed one with a healthy twin is not": {
			given:    removal(func(w *world) { w.longhorn(LonghornReplica("vol", "b")); failed(w); w.kill("a") }),
			findings: "dead_node pdb_operator", outcomes: "ends",
		},
		"Longhorn cannot move a replica off a dead node": {
			given:    removal(func(w *world) { w.longhorn(LonghornPolicy("block-for-eviction")); w.kill("a") }),
			findings: "volume_pinned! dead_node pdb_operator", outcomes: "ends",
		},
		"nor when its budget is overridden": {
			given:    removal(func(w *world) { w.longhorn(LonghornPolicy("block-for-eviction")); w.opts.DisableEviction = true }),
			findings: "volume_pinned!", outcomes: "ends",
		},
	})
}

func TestAcceptingAClaimAcceptsEveryFindingAboutIt(t *testing.T) {
	for name, given := range map[string]func(*world){
		"a local volume": func(w *world) { w.storage("data", host+"=a") },
		"a Longhorn volume": func(w *world) {
			_, volume := w.storage("data", "")
			volume.Spec.CSI.Driver = "driver.longhorn.io"
			w.Longhorn = []*unstructured.Unstructured{LonghornReplica(volume.Name, "a")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			removal(given)(w)
			w.statefulSet("db", "a", Claiming("data"))

			found := forecast.New(w.Objects).Drain([]string{"a"}, w.opts).Findings
			accepting := func(entry string) []finding.Finding {
				return finding.Blockers(finding.Policy{Accept: []string{entry}}.Apply(found))
			}

			assert.Empty(t, accepting("volume_pinned:shop/data"))
			assert.Len(t, accepting("volume_pinned:shop/other"), 2)
		})
	}
}

func TestAWipeSeesAllLocalDataOrFails(t *testing.T) {
	w := newWorld()
	w.storage("data", host+"=a")
	w.deployment("web", "a", HostPath("/var/mnt/uploads"))

	found, err := forecast.New(w.Objects).LocalData("a")
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, []finding.Code{forecast.VolumePinned, forecast.HostPathData}, []finding.Code{found[0].Code, found[1].Code})

	w.Denied = []string{"list persistentvolumes"}
	_, err = forecast.New(w.Objects).LocalData("a")
	assert.Equal(t, finding.Credentials, finding.Reason(err))
}
