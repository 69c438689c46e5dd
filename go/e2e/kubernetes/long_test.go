//go:build long

package kubernetes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestFourTalosMinorsAndFiveOfKubernetesInOneRun(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 2, Talos: "v1.8.3", Kubernetes: "v1.30.0"})
	vars := args{"talos_version": "v1.12.6", "kubernetes_version": "v1.35.2"}

	running := lab.StartPlaybook(t, together, vars)

	// No single wait of the harness is as long as this run.
	for _, minor := range []string{"1.9", "1.10", "1.11", "1.12"} {
		for _, node := range lab.Nodes(t) {
			lab.WaitJournal(t, moved(node.Name, "talos", minor))
		}
	}

	for _, minor := range []string{"1.31", "1.32", "1.33", "1.34", "1.35"} {
		lab.WaitJournal(t, moved("w2", "kubelet", minor))
	}

	running.Wait(t).OK(t)

	assertRuns(t, lab, "v1.35.2")
	assert.Len(t, lab.Changes(t).Of(journal.Upgrade), 4*5)
	lab.RequireCleanAudit(t)
	assert.Zero(t, lab.Playbook(t, together, vars).OK(t).Recap.Changed)
}

func TestARouteThatIsKilledDuringARebootIsResumed(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Workers: 1, Talos: "v1.11.6", Kubernetes: "v1.29.0"})
	vars := args{"talos_version": "v1.12.6", "kubernetes_version": "v1.31.0", "upgrade_cluster_lock_duration": "5s"}

	lab.Fault(t, "w1", "slow-boot", "15s")

	first := lab.StartPlaybook(t, together, vars)
	lab.WaitJournal(t, labtest.Is(journal.Down, "cp1"))
	lab.WaitJournal(t, labtest.Is(journal.Down, "w1"))
	first.Kill()

	lab.Playbook(t, together, vars).OK(t)

	assertRuns(t, lab, "v1.31.0")
	assert.Equal(t, 1, lab.Boots(t, "w1"))
	assert.Empty(t, lab.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].spec.unschedulable}"))
	lab.RequireCleanAudit(t)
}

func TestOneMinorSurvivesItsOnlyAddressBeingGoneForTwentySeconds(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 2, Talos: "v1.8.3", Kubernetes: "v1.30.0", Scenario: "format: 1\nvip: true"})

	running := lab.StartModule(t, module, args{"version": "v1.31.1", "kubeconfig": lab.Kubeconfig, "batch_size": "100%"})
	lab.WaitJournal(t, moved("cp1", "kube-apiserver", "1.31"))

	for _, address := range []string{"vip", "cp1", "cp2", "cp3"} {
		lab.Fault(t, address, "kubernetes-refused", "--for", "20s")
	}

	running.Wait(t).OK(t)
	assertRuns(t, lab, "v1.31.1")
	lab.RequireCleanAudit(t)
}

func TestABrokenAPIServerStopsTheRunAndCanBeTakenBack(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Talos: "v1.12.6", Kubernetes: "v1.33.0"})
	lab.Fault(t, "cp1", "broken-image", "kube-apiserver:v1.34")

	stuck := lab.Module(t, module, args{"version": "v1.34.1", "component_timeout": "10s"}).Fails(t, "component_not_upgraded")
	assert.Contains(t, stuck.Msg, "The kube-apiserver of cp1")
	assert.Equal(t, []string{"apply-config cp1"}, applied(t, lab, 0).Lines())

	lab.Module(t, module, args{"version": "v1.33.0"}).Fails(t, "downgrade")
	lab.Module(t, module, args{"version": "v1.33.0", "accept": "downgrade"}).OK(t)
	assertRuns(t, lab, "v1.33.0")
}

func TestTheDocumentsOfTalos114AreChanged(t *testing.T) {
	lab := labtest.Start(t, labtest.Options{Workers: 1, Talos: "v1.14.0", Kubernetes: "v1.35.0"})
	assert.Contains(t, config(t, lab, "cp1", "v1alpha1"), "kind: KubeAPIServerConfig")

	assert.Empty(t, lab.Module(t, module, args{"version": "v1.36.3"}).OK(t).Codes(), "the list of removals reaches past this version")

	assertRuns(t, lab, "v1.36.3")
	assert.NotContains(t, config(t, lab, "cp1", "v1alpha1"), "v1.35.0")
	lab.RequireCleanAudit(t)
}
