package kubernetes_test

import (
	"encoding/base64"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const private = `
format: 1
controlPlanes: 1
workers: 1
talos: v1.11.6
kubernetes: v1.30.0
rebootTime: 500ms
nodes:
  cp1:
    patches:
      - cluster:
          apiServer: {image: "registry.example:5000/k8s/kube-apiserver:v1.30.0"}
          proxy: {image: "registry.example:5000/k8s/kube-proxy:v1.30.0"}
          scheduler: {extraArgs: {feature-gates: AppArmor=true}}
          inlineManifests:
            - name: cilium
              contents: |
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: cilium, namespace: kube-system}
                spec:
                  selector: {matchLabels: {k8s-app: cilium}}
                  template:
                    metadata: {labels: {k8s-app: cilium}}
                    spec: {containers: [{name: agent, image: "registry.example/cilium:v1.15.0"}]}
                ---
                apiVersion: v1
                kind: Secret
                metadata: {name: hubble, namespace: kube-system}
                stringData: {key: inline-marker}
  w1:
    patches:
      - machine: {kubelet: {image: "registry.example:5000/kubelet:v1.30.0-fat"}}
`

func TestAClusterWithItsOwnImagesAndManifests(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Scenario: private})
	system := func(t *testing.T, given ...string) string {
		t.Helper()

		return lab.Kubectl(t, append([]string{"-n", "kube-system"}, given...)...)
	}

	system(t, "set", "image", "daemonset/cilium", "agent=registry.example/cilium:v1.17.0", "--field-manager=helm-controller")
	system(t, "label", "daemonset/cilium", "helm.toolkit.fluxcd.io/name=cilium")
	system(t, "patch", "secret/hubble", "-p", `{"stringData":{"key":"live-marker"}}`, "--field-manager=talosctl")
	system(t, "set", "image", "deployment/coredns", "coredns=registry.k8s.io/coredns/coredns:v1.0.0", "--field-manager=talosctl")
	system(t, "set", "image", "daemonset/kube-flannel", "*=ghcr.io/siderolabs/flannel:v0.1.0", "--field-manager=talosctl")
	system(t, "scale", "deployment/coredns", "--replicas=3")

	t.Run("a feature gate that a later hop removes is refused before the first", func(t *testing.T) {
		mark := lab.Mark(t)

		refused := lab.Module(t, module, args{"version": "v1.33.0"}).Fails(t, "removed_flag")
		assert.Equal(t, "AppArmor", refused.Findings[0].Object)
		assert.Empty(t, writes(t, lab, mark))
	})

	t.Run("a tag missing from the mirror fails before any patch", func(t *testing.T) {
		lab.Fault(t, "w1", "missing-image", "v1.32.0-fat")
		defer lab.ClearFault(t, "w1", "missing-image")

		mark := lab.Mark(t)

		refused := lab.Module(t, module, args{"version": "v1.32.0"}).Fails(t, "image_unavailable")
		assert.Contains(t, refused.Msg, "registry.example:5000/kubelet:v1.32.0-fat")
		assert.Equal(t, []any{"v1.30.0", "v1.30.0", "v1.32.0"}, []any{refused.Get("from"), refused.Get("from_version"), refused.Get("to")})
		assert.Empty(t, applied(t, lab, mark))
	})

	t.Run("a kubelet that does not come up stops the run and keeps its cordon", func(t *testing.T) {
		lab.Module(t, "talos_config", args{"nodes": "w1", "mode": "staged", "patches": []any{args{"machine": args{"env": args{"STAGED": "kept"}}}}}).OK(t)
		lab.Fault(t, "w1", "broken-image", "v1.31.0-fat")

		running := lab.StartModule(t, module, args{"version": "v1.31.0", "drain": true, "_daytwo_progress": true})
		running.WaitOutput(t, "w1: wait for kubelet")
		running.Signal(t, syscall.SIGTERM)

		stopped := running.Wait(t).Fails(t, "interrupted")
		assert.True(t, stopped.Changed)
		assert.Contains(t, stopped.Msg, "w1 stays cordoned")
		assert.Contains(t, stopped.Msg, "5 of 6 steps")

		lab.ClearFault(t, "w1", "broken-image")
	})

	t.Run("the rerun lifts the cordon, and only versions have changed", func(t *testing.T) {
		lab.Module(t, module, args{"version": "v1.31.0", "drain": true}).OK(t)

		assertRuns(t, lab, "v1.31.0")
		assert.Empty(t, lab.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].spec.unschedulable}"))
		assert.NotEmpty(t, lab.Changes(t).Of(journal.Evict))
		assert.Equal(t, []string{"registry.example:5000/k8s/kube-apiserver:v1.31.0", "registry.example:5000/k8s/kube-proxy:v1.31.0"},
			images(t, lab, "kube-apiserver,kube-proxy"))

		active, staged := config(t, lab, "w1", "v1alpha1"), config(t, lab, "w1", "persistent")
		assert.Contains(t, active, "registry.example:5000/kubelet:v1.31.0-fat")
		assert.NotContains(t, active, "STAGED")
		assert.Contains(t, staged, "registry.example:5000/kubelet:v1.31.0-fat")
		assert.Contains(t, staged, "STAGED")
		lab.RequireCleanAudit(t)
	})

	t.Run("Talos's own manifests have moved, and the others are reported", func(t *testing.T) {
		assert.NotContains(t, system(t, "get", "deployment/coredns", "daemonset/kube-flannel", "-o", "wide"), ":v1.0.0")
		assert.NotContains(t, system(t, "get", "daemonset/kube-flannel", "-o", "wide"), ":v0.1.0")
		assert.Equal(t, "3", system(t, "get", "deployment/coredns", "-o", "jsonpath={.spec.replicas}"))
		assert.Equal(t, []string{"registry.example/cilium:v1.17.0"}, images(t, lab, "cilium"))

		again := lab.Module(t, module, args{"version": "v1.31.0"}).OK(t)
		assert.False(t, again.Changed)
		assert.Contains(t, again.Finding(t, "manifest_foreign").Message, "Flux's HelmRelease cilium")
		assert.Equal(t, "Secret/kube-system/hubble", again.Finding(t, "manifest_left_alone").Object)
	})

	t.Run("the user's manifests are applied on request, with Secrets masked and Flux's object spared", func(t *testing.T) {
		all := args{"version": "v1.31.0", "manifests": "all"}

		shown := lab.Module(t, module, labtest.Diff(labtest.Check(all))).OK(t)
		assert.True(t, shown.Changed)
		assert.Contains(t, shown.Get("diff.0.after"), "(new)")

		for _, marker := range []string{"inline-marker", "live-marker"} {
			assert.NotContains(t, shown.String(), marker)
			assert.NotContains(t, shown.String(), base64.RawStdEncoding.EncodeToString([]byte(marker)))
		}

		assert.True(t, lab.Module(t, module, all).OK(t).Changed)
		assert.False(t, lab.Module(t, module, all).OK(t).Changed)
		assert.Equal(t, []string{"registry.example/cilium:v1.17.0"}, images(t, lab, "cilium"))

		lab.Module(t, module, args{"version": "v1.31.0", "take_over": "DaemonSet/kube-system/cilium"}).OK(t)
		assert.Contains(t, system(t, "get", "daemonset/cilium", "-o", "wide"), "cilium:v1.15.0")
	})

	t.Run("a manifest that does not fit its schema is reported without its values, and holds nothing up", func(t *testing.T) {
		inline := func(manifest args) {
			manifest["name"] = "misfit"
			lab.Module(t, "talos_config", args{"nodes": "cp1", "safety_net": false, "patches": args{"cluster": args{"inlineManifests": []args{manifest}}}}).OK(t)
		}

		inline(args{"contents": `{apiVersion: v1, kind: ConfigMap, metadata: {name: misspelt, namespace: default}, dat: {a: b}}
---
{apiVersion: v1, kind: Secret, metadata: {name: unquoted, namespace: default}, stringData: {pin: 86420}}
`})
		defer inline(args{"$patch": "delete"})

		report := lab.Module(t, module, labtest.Check(args{"version": "v1.31.0", "manifests": "all", "timeout": 45})).OK(t)
		assert.Contains(t, report.Codes(), "manifest_rejected")
		assert.Contains(t, report.String(), ".dat: field not declared in schema")
		assert.Contains(t, report.String(), ".stringData.pin: expected string")
		assert.NotContains(t, report.String(), "86420}")
	})

	t.Run("what no manifest has any more is pruned only on request", func(t *testing.T) {
		lab.Module(t, "talos_config", args{"nodes": "cp1", "patches": []any{args{"cluster": args{"proxy": args{"disabled": true}}}}}).OK(t)
		lab.Apply(t, `
apiVersion: v1
kind: ConfigMap
metadata: {name: talos-bootstrap-manifests-inventory, namespace: kube-system}
data: {kube-system_dropped__ConfigMap: "", kube-system_mine__ConfigMap: "", _attic__Namespace: ""}
`)
		system(t, "create", "configmap", "dropped", "--from-literal=a=b", "--field-manager=talos")
		system(t, "create", "configmap", "mine", "--from-literal=a=b")
		system(t, "create", "namespace", "attic", "--field-manager=talos")

		reported := lab.Module(t, module, args{"version": "v1.31.0"}).OK(t)
		assert.False(t, reported.Changed)
		assert.Contains(t, reported.Codes(), "manifest_orphaned")

		assert.True(t, lab.Module(t, module, args{"version": "v1.31.0", "prune": true}).OK(t).Changed)

		left := system(t, "get", "daemonsets,configmaps,namespaces", "-o", "name")
		assert.NotContains(t, left, "kube-proxy")
		assert.NotContains(t, left, "dropped")
		assert.Contains(t, left, "configmap/mine")
		assert.Contains(t, left, "namespace/attic")
		assert.NotContains(t, system(t, "get", "configmap/talos-bootstrap-manifests-inventory", "-o", "jsonpath={.data}"), "dropped")
	})
}
