package lab_test

import (
	"fmt"
	"strings"
	"testing"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func requireCaught(t *testing.T, lab *labtest.Lab, mark int, rules ...string) {
	t.Helper()
	out := lab.Run(t, labtest.LabBinary(), "audit", "--dir", lab.Dir, "--since", fmt.Sprint(mark))
	require.NotZero(t, out.Code, out)
	for _, rule := range rules {
		assert.Regexp(t, "(?m)^"+rule+": ", out.Stdout)
	}
}

// setCordon acts as a program, not as a person.
func setCordon(t *testing.T, lab *labtest.Lab, name string, cordoned bool) {
	t.Helper()
	config := lab.RESTConfig(t)
	config.UserAgent = "careless"
	patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, cordoned)
	require.NoError(t, errorOf(kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().Patch(t.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{})))
}

func TestACarefulClientPassesTheAudit(t *testing.T) {
	lab := fleet.Get(t)
	mark := lab.Mark(t)
	lab.Apply(t, "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: daytwo-talos-lock, namespace: kube-system}, spec: {holderIdentity: me}}")
	setCordon(t, lab, "w3", true)
	lab.Kubectl(t, "drain", "w3", "--ignore-daemonsets")
	restart(t, lab, "w3", reboot)
	lab.WaitReady(t)
	setCordon(t, lab, "w3", false)
	lab.Kubectl(t, "delete", "lease", "daytwo-talos-lock", "-n", "kube-system")

	assert.Equal(t, []string{"cordon w3", "reboot w3", "uncordon w3"}, lab.Changes(t).Since(mark).Of(journal.Cordon, journal.Reboot, journal.Uncordon).Lines())
	lab.RequireCleanAuditSince(t, mark)
}

func TestTheAuditCatchesAClientThat(t *testing.T) {
	lab := fleet.Get(t)
	careless := func(name string, act func(t *testing.T), rules ...string) {
		t.Run(name, func(t *testing.T) {
			mark := lab.Mark(t)
			act(t)
			lab.WaitReady(t)
			requireCaught(t, lab, mark, rules...)
		})
	}

	careless("reboots a node with pods on it, and takes no lock", func(t *testing.T) {
		lab.Apply(t, pod("stays", "w3", ""))
		restart(t, lab, "w3", reboot)
		lab.Kubectl(t, "delete", "pod", "stays")
	}, "drain-first", "lock")

	careless("lifts a person's cordon while the node is away", func(t *testing.T) {
		mark := lab.Mark(t)
		lab.Kubectl(t, "cordon", "w3")
		lab.Fault(t, "w3", "never-returns")
		require.NoError(t, reboot(dial(t, lab, "w3")))
		lab.WaitJournalSince(t, mark, labtest.Is(journal.Down, "w3"))
		setCordon(t, lab, "w3", false)
		lab.Fault(t, "w3", "power-on")
	}, "foreign-cordon", "early-uncordon")

	careless("installs what already runs, with preserve", func(t *testing.T) {
		req := installer("v1.12.6")
		req.Preserve = true
		upgrade(t, lab, "w3", req)
	}, "needless-reinstall", "unchecked-upgrade")

	careless("gives the generic installer to a node with extensions", func(t *testing.T) {
		upgrade(t, lab, "w1", installer("v1.9.6"))
		assert.NotContains(t, lab.Talosctl(t, "get", "extensions", "-n", lab.Node(t, "w1")), "iscsi-tools")
		rollback(t, lab, "w1")
	}, "extensions")

	careless("jumps five minors, to a Talos that its Kubernetes is too old for", func(t *testing.T) {
		upgrade(t, lab, "w1", installer("v1.13.0"))
		assert.Equal(t, "v1.8.3", version(t, lab, "w1"), "the installer refuses, after the drain")
	}, "upgrade-path", "compatibility")

	careless("moves a kubelet ahead of the API servers", func(t *testing.T) {
		n, base := dial(t, lab, "w3"), original(t, lab, "w3")
		n.apply(noReboot, strings.Replace(base, "kubelet:v1.30.0", "kubelet:v1.31.0-fat", 1))
		labtest.Eventually(t, "the new kubelet", func() bool { return kubeNode(t, lab, "w3").Status.NodeInfo.KubeletVersion == "v1.31.0" })
		n.apply(noReboot, base)
	}, "version-skew")

	careless("reboots the leader while another member is down", func(t *testing.T) {
		lab.Fault(t, "cp2", "take-leadership")
		lab.Fault(t, "cp1", "etcd-down")
		n := dial(t, lab, "cp2")
		assert.ErrorContains(t, errorOf(n.Upgrade(n.ctx, installer("v1.12.7"))), "all members must be healthy to perform an upgrade")
		restart(t, lab, "cp2", reboot)
		lab.ClearFault(t, "cp1", "etcd-down")
	}, "quorum", "leader-handoff")

	careless("bootstraps beside a cluster that lives", func(t *testing.T) {
		n := dial(t, lab, "cp3")
		require.NoError(t, errorOf(n.EtcdLeaveCluster(n.ctx, &machineapi.EtcdLeaveClusterRequest{})))
		require.NoError(t, errorOf(n.Bootstrap(n.ctx, &machineapi.BootstrapRequest{})))
		assert.Len(t, members(t, lab, "cp3"), 1)
		assert.Len(t, members(t, lab, "cp1"), 2)
		restart(t, lab, "cp3", wipe("EPHEMERAL"))
	}, "split-brain")
}
