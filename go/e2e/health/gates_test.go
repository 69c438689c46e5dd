package health_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

const rook = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cephclusters.ceph.rook.io}
spec:
  group: ceph.rook.io
  scope: Namespaced
  names: {kind: CephCluster, plural: cephclusters}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: rook-ceph}}
`

const shieldedHost = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: rook-ceph-osd-host-w2, namespace: rook-ceph}
spec:
  maxUnavailable: 0
  selector: {matchLabels: {topology-location-host: w2}}
`

func ceph(health, details string, read time.Time) string {
	return fmt.Sprintf(`
apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata: {name: main, namespace: rook-ceph}
status: {ceph: {health: %s, details: {%s}, lastChecked: "%s"}}
`, health, details, read.UTC().Format(time.RFC3339))
}

func TestCephNeedsAFreshReadingAndItsBudgetsReleasedAfterAReboot(t *testing.T) {
	lab := sound(t)

	assert.Contains(t, failing(t, lab, "gate_failed", args{"gates": "rook-ceph"}).Msg, "serves no kind CephCluster")

	lab.Apply(t, rook)
	lab.Apply(t, ceph("HEALTH_OK", "", time.Now()))
	assert.Equal(t, "rook-ceph", lab.Module(t, "talos_health", args{"baseline": "record"}).OK(t).Finding(t, "gate_available").Object)

	rebooted := lab.Module(t, "talos_reboot", args{"nodes": "w1"}).OK(t)
	since := rebooted.Get("back_at")
	require.NotEmpty(t, since, rebooted.String())
	lab.Apply(t, shieldedHost)

	const (
		noout   = `OSDMAP_FLAGS: {severity: HEALTH_WARN, message: "noout flag(s) set"}`
		osdDown = `OSD_DOWN: {severity: HEALTH_WARN, message: "1 osds down"}`
	)

	gated := func() args {
		return args{"gates": []args{{"name": "rook-ceph", "allow": []string{"noout"}}}, "since": since, "_daytwo_progress": true}
	}
	fresh := time.Now().Add(time.Second)

	early := failing(t, lab, "gate_failed", gated())
	assert.Contains(t, early.Finding(t, "gate_failed").Message, "rook-ceph-osd-host-w2")
	assert.Contains(t, early.Finding(t, "gate_stale").Message, "it was last read at")

	lab.Kubectl(t, "-n", "rook-ceph", "delete", "pdb", "rook-ceph-osd-host-w2")
	failing(t, lab, "gate_stale", gated())

	lab.Apply(t, ceph("HEALTH_WARN", noout+", "+osdDown, fresh))

	waiting := lab.StartModule(t, "talos_health", gated())
	waiting.WaitOutput(t, "OSD_DOWN: 1 osds down")
	assert.True(t, waiting.Running())

	lab.Apply(t, ceph("HEALTH_WARN", noout, fresh))
	assert.Equal(t, true, waiting.Wait(t).OK(t).Get("healthy"))
}

func TestAGateThatFailsAtTheStartStopsTheRunUnlessAccepted(t *testing.T) {
	lab := sound(t)
	operation(t, lab)

	set := func(name, state string) {
		lab.Apply(t, fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default, labels: {gate: shop}}, data: {state: %s}}`, name, state))
	}
	gates := []args{{"name": "shop", "kind": "ConfigMap", "label_selector": "gate=shop", "condition": `self.data.state == "open"`}}

	set("till", "closed")
	set("door", "open")

	assert.Contains(t, failing(t, lab, "gate_already_failing", args{"gates": gates, "baseline": "record"}).Msg, "default/till")

	accepting := func(mode string) args {
		return args{"gates": gates, "baseline": mode, "accept": "gate_already_failing:shop"}
	}

	lab.Module(t, "talos_health", accepting("record")).OK(t)
	lab.Module(t, "talos_health", accepting("compare")).OK(t)

	set("door", "closed")
	assert.Contains(t, failing(t, lab, "gate_failed", accepting("compare")).Findings[0].Message, "default/door")

	t.Run("and a relapse starts the soak again", func(t *testing.T) {
		set("door", "open")

		soaking := lab.StartModule(t, "talos_health", args{"gates": gates, "baseline": "compare", "soak": "1h", "_daytwo_progress": true})
		defer soaking.Kill()

		soaking.WaitOutput(t, "has to stay so")
		set("door", "closed")
		soaking.WaitOutput(t, "default/door")
		set("door", "open")
		labtest.Eventually(t, "a second soak", func() bool { return strings.Count(soaking.Output(), "has to stay so") >= 2 })

		began := time.Now()

		lab.Module(t, "talos_health", args{"soak": "2s"}).OK(t)
		assert.GreaterOrEqual(t, time.Since(began), 2*time.Second)
	})
}

func TestBadGatesAndTimesAreRefusedBeforeAnyWait(t *testing.T) {
	lab := shared.Get(t)

	for text, given := range map[string]args{
		"no such ready-made gate": {"gates": []string{"ceph"}},
		"not valid CEL":           {"gates": []args{{"name": "x", "kind": "Pod", "condition": "self.("}}},
		"since":                   {"since": "yesterday"},
		"exclude":                 {"exclude": []string{"w 1!"}},
	} {
		assert.Contains(t, lab.Module(t, "talos_health", given).Fails(t, "invalid_argument").Msg, text)
	}
}

func TestLonghornsGateLeavesOutARemovedNodeAndWaitsOutItsDelay(t *testing.T) {
	lab := sound(t)

	for _, kind := range []string{"Node", "Volume", "Setting"} {
		lab.Apply(t, strings.NewReplacer("ceph.rook.io", "longhorn.io", "CephCluster", kind, "cephcluster", strings.ToLower(kind), "rook-ceph", "longhorn").Replace(rook))
	}

	object := func(kind, name, fields string) {
		lab.Apply(t, fmt.Sprintf("{apiVersion: longhorn.io/v1, kind: %s, metadata: {name: %s, namespace: longhorn}, %s}", kind, name, fields))
	}

	object("Node", "w1", `status: {conditions: [{type: Ready, status: "True"}]}`)
	object("Node", "removed", `status: {conditions: [{type: Ready, status: "False", reason: KubernetesNodeGone}]}`)
	object("Setting", "replica-replenishment-wait-interval", `value: "7200"`)

	suggested := lab.Module(t, "talos_health", args{"baseline": "record"}).OK(t)
	assert.Contains(t, fmt.Sprint(suggested.Get("warnings")), "nothing waits for it to recover")

	remains := lab.Module(t, "talos_health", args{"gates": "longhorn", "baseline": "record"}).OK(t).Finding(t, "storage_node_remains")
	assert.Contains(t, remains.Remedy, "kubectl -n longhorn delete nodes.longhorn.io removed")

	// An hour of the setting's two has passed, which the default of ten minutes would not cover.
	object("Volume", "data", `status: {state: attached, robustness: degraded, lastDegradedAt: "`+time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)+`"}`)

	const timeout = 8 * time.Second

	run := lab.StartModule(t, "talos_health", args{"gates": "longhorn", "timeout": timeout.String(), "_daytwo_progress": true})
	run.WaitOutput(t, "added to the timeout")
	time.Sleep(timeout)
	object("Volume", "data", "status: {state: attached, robustness: healthy}")
	run.Wait(t).OK(t)
}
