package health_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/labtest"
)

func TestASoundClusterPassesAndItsCordonsAreOnlyReported(t *testing.T) {
	lab := sound(t)

	lab.Kubectl(t, "cordon", "w1")
	lab.Module(t, "k8s_safe_drain", args{"name": "w2", "state": "cordon", "owner": "killed-run"}).OK(t)
	t.Cleanup(func() {
		lab.Kubectl(t, "uncordon", "w1")
		lab.Module(t, "k8s_safe_drain", args{"name": "w2", "state": "uncordon", "owner": "killed-run"}).OK(t)
	})

	mark := lab.Mark(t)
	result := lab.Module(t, "talos_health", nil).OK(t)

	assert.False(t, result.Changed)
	assert.Equal(t, true, result.Get("healthy"))
	assert.Equal(t, []any{"w1", "w2"}, result.Get("cordoned"))
	assert.Equal(t, "w1", result.Finding(t, "node_cordoned").Node)
	assert.Contains(t, result.Finding(t, "leftover_cordon").Remedy, "owner: killed-run")
	assert.Empty(t, lab.Changes(t).Since(mark))

	lab.Module(t, "talos_health", args{"talosconfig": lab.TalosconfigFor("reader"), "kubeconfig": lab.Kubeconfig}).OK(t)
	lab.Module(t, "talos_health", args{"talosconfig": lab.TalosconfigFor("foreign")}).Fails(t, "credentials")
}

func TestOnlyWhatGotWorseSinceTheBaselineStopsARun(t *testing.T) {
	lab := sound(t)

	// Wherever the scheduler put CoreDNS, losing the workers must not take it down too.
	lab.Kubectl(t, "-n", "kube-system", "patch", "deployment/coredns", "-p", `{"spec":{"template":{"spec":{"nodeSelector":{"node-role.kubernetes.io/control-plane":""}}}}}`)
	lab.Kubectl(t, "-n", "kube-system", "rollout", "status", "deployment/coredns")
	sound(t)
	fault(t, lab, "w2", "kubelet-down")

	failed := failing(t, lab, "node_not_ready", args{})
	assert.Contains(t, failed.Msg, "service kubelet is")
	assert.Equal(t, "kubelet", failed.Get("diagnoses.0.failing_services.0.name"))

	assert.NotContains(t, lab.Module(t, "talos_health", args{"exclude": lab.Node(t, "w2")}).OK(t).Get("nodes"), "w2")
	assert.Equal(t, []any{"cp1"}, lab.Module(t, "talos_health", args{"nodes": "cp1"}).OK(t).Get("nodes"))

	token := operation(t, lab)
	stored := func() string {
		return lab.Kubectl(t, "-n", "kube-system", "get", "configmap", "daytwo-talos-operation", "-o", "jsonpath={.data}")
	}

	lab.Module(t, "talos_health", labtest.Check(args{"baseline": "record"})).OK(t)
	assert.NotContains(t, stored(), "node w2", "check mode stores nothing")

	recorded := lab.Module(t, "talos_health", args{"baseline": "record", "lock_token": token}).OK(t)
	assert.Equal(t, "warning", recorded.Finding(t, "node_not_ready").Severity)
	assert.Equal(t, false, recorded.Get("healthy"))
	assert.Contains(t, stored(), "node w2")

	lab.Module(t, "talos_health", args{"baseline": "compare"}).OK(t)

	lab.Fault(t, "w1", "kubelet-down")

	// A rerun records again, and must not take the new damage for old.
	assert.Equal(t, "w1", failing(t, lab, "node_not_ready", args{"baseline": "record"}).Findings[0].Node)

	waiting := lab.StartModule(t, "talos_health", args{"baseline": "compare", "_daytwo_progress": true})
	waiting.WaitOutput(t, "waiting: ")
	lab.ClearFault(t, "w1", "kubelet-down")
	waiting.Wait(t).OK(t)
}

func TestEtcdIsNeitherExcludedNorExcusedByABaseline(t *testing.T) {
	lab := sound(t)
	fault(t, lab, "cp3", "etcd-down")

	result := failing(t, lab, "etcd_unhealthy", args{"baseline": "record", "exclude": "cp3"})

	assert.Equal(t, "cp3", result.Finding(t, "etcd_unhealthy").Node)
	assert.Contains(t, result.Msg, "nothing was changed")
}

func TestASystemDaemonSetOutsideKubeSystemIsWaitedFor(t *testing.T) {
	lab := sound(t)

	lab.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: storage}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: csi, namespace: storage}
spec:
  selector: {matchLabels: {app: csi}}
  template:
    metadata:
      labels: {app: csi}
      annotations: {lab.talos.daytwo.dev/ready: "false"}
    spec:
      priorityClassName: system-node-critical
      containers: [{name: csi, image: registry.example/csi}]
`)
	t.Cleanup(func() { lab.Kubectl(t, "-n", "storage", "delete", "daemonset", "csi") })

	assert.Equal(t, "storage/csi", failing(t, lab, "daemonset_not_ready", args{}).Findings[0].Object)
	lab.Module(t, "talos_health", args{"accept": "daemonset_not_ready:storage/csi"}).OK(t)
}

func TestTheLockIsRenewedDuringAWaitThatEndsWhenItIsTakenOver(t *testing.T) {
	lab := sound(t)
	token := operation(t, lab)

	lease := []string{"-n", "kube-system", "lease/daytwo-talos-maintenance"}
	renewed := func() string {
		return lab.Kubectl(t, append([]string{"get", "-o", "jsonpath={.spec.renewTime}"}, lease...)...)
	}
	giveTo := func(holder any) {
		lab.Kubectl(t, append([]string{"patch", "--type=merge", "-p", `{"spec":{"holderIdentity":"` + holder.(string) + `"}}`}, lease...)...)
	}

	soaking := lab.StartModule(t, "talos_health", args{"lock_token": token, "lock_duration": "2s", "soak": "10m", "timeout": "1s", "_daytwo_progress": true})
	soaking.WaitOutput(t, "has to stay so")

	for range 3 {
		before := renewed()

		labtest.Eventually(t, "a renewal", func() bool { return renewed() != before })
	}

	giveTo("another-run")
	defer giveTo(token)

	soaking.Wait(t).Fails(t, "lock_lost")
}
