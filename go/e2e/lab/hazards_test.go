package lab_test

import (
	"strings"
	"testing"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// Each test has workers of its own, so that they can run at once.
var hazards = labtest.Shared{Options: labtest.Options{Scenario: `
format: 1
talos: v1.13.9
kubernetes: v1.32.0
controlPlanes: 1
workers: 8
addons: false
rebootTime: 100ms
noticeTime: 1s
nodes:
  cp1: {patches: [{machine: {kubelet: {skipNodeRegistration: true}}}]}
  w1: {talos: v1.11.6, patches: [{machine: {network: {hostname: w1}}}]}
  w2: {talos: v1.11.6, patches: [{machine: {features: {rbac: false, apidCheckExtKeyUsage: false}}}]}
  w4: {talos: v1.14.0}
  w6: {talos: v1.14.0}
`}}

func (n *node) spec(namespace, kind, id string) string {
	r, _ := n.get(namespace, kind+".talos.dev", id) // a node that is away has none
	return r.GetSpec().GetYamlSpec()
}

func (n *node) status() string { return n.spec("runtime", "MachineStatuses.runtime", "machine") }

func waitForDmesg(t *testing.T, lab *labtest.Lab, name, text string) {
	t.Helper()
	n := dial(t, lab, name)
	labtest.Eventually(t, name+" to log "+text, func() bool {
		log, _ := collect(n.Dmesg(n.ctx, &machineapi.DmesgRequest{})) // the node may be starting
		return strings.Contains(log, text)
	})
}

func TestANodeThatSkipsRegistrationIsReadyWithoutANode(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	n := dial(t, lab, "cp1")

	assert.Contains(t, n.status(), "ready: true")
	assert.Contains(t, n.spec("k8s", "Nodenames.kubernetes", "nodename"), "skipNodeRegistration: true")
	assert.Contains(t, n.spec("k8s", "StaticPodStatuses.kubernetes", "kube-system/kube-apiserver-cp1"), "phase: Running")
	assert.NotContains(t, lab.Kubectl(t, "get", "nodes,pods", "-A", "-o", "name"), "cp1")
}

func TestANodesNameFollowsItsConfig(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	n, base := dial(t, lab, "w1"), original(t, lab, "w1")
	waitForNode := func(name, ready string) {
		labtest.Eventually(t, name+" to be "+ready, func() bool {
			return ready == lab.Kubectl(t, "get", "node", name, "--ignore-not-found", "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`)
		})
	}

	n.apply(noReboot, strings.Replace(base, "hostname: w1", "hostname: Rack_1.example", 1))
	assert.Equal(t, "hostname: Rack_1\ndomainname: example\n", n.spec("network", "HostnameStatuses.net", "hostname"))
	waitForNode("rack-1", "True")
	waitForNode("w1", "Unknown")

	n.apply(noReboot, strings.Replace(base, "hostname: w1", `hostname: ""`, 1))
	assert.Regexp(t, `nodename: talos-\w{3}-\w{3}\n`, n.spec("k8s", "Nodenames.kubernetes", "nodename"))

	n.apply(noReboot, base)
	waitForNode("w1", "True")
}

func TestCertificatesAreCheckedAsEachVersionChecksThem(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	readAs := func(kind string) error {
		return errorOf(dialWith(t, lab, "w2", client.WithConfigFromFile(lab.TalosconfigFor(kind))).read("/etc/hostname"))
	}
	require.NoError(t, readAs("dual-use"))
	require.NoError(t, readAs("reader"))

	upgrade(t, lab, "w2", installer("v1.12.6"))
	assertStatus(t, readAs("dual-use"), codes.Unavailable, "")
	assertStatus(t, readAs("reader"), codes.PermissionDenied, "not authorized")
	require.NoError(t, readAs("expiring"))
}

func TestAConfigIsAcceptedAndFailsAtBoot(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	base := original(t, lab, "w3")

	restart(t, lab, "w3", func(n *node) error {
		n.apply(auto, underMachine(base, "files: [{path: /etc/motd, op: create, content: text}]"))
		return nil
	})
	waitForDmesg(t, lab, "w3", `create operation not allowed outside of /var: "/etc/motd"`)
	assert.Regexp(t, `(?s)stage: booting.*kubelet not running`, dial(t, lab, "w3").status())

	mark := lab.Mark(t)
	dial(t, lab, "w3").apply(auto, base)
	lab.WaitJournalSince(t, mark, labtest.Is(journal.Ready, "w3"))
}

func TestAStagedUpgradeInstallsNothingUnderUnattendedInstall(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)

	upgrade(t, lab, "w4", &machineapi.UpgradeRequest{Image: factoryInstaller("v1.14.1"), Stage: true})
	assert.Equal(t, "v1.14.0", version(t, lab, "w4"))
}

func factoryInstaller(version string) string {
	return "factory.talos.dev/metal-installer/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba:" + version
}

func TestANewMachineAnswersBeforeItIsInstalled(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	configure := func(t *testing.T, name string) (mark int) {
		t.Helper()
		n := dialMaintenance(t, lab, name)
		labtest.Eventually(t, "maintenance mode", func() bool { return strings.Contains(n.status(), "stage: maintenance") })
		mark = lab.Mark(t)
		n.apply(auto, original(t, lab, name))
		return mark
	}
	hasDisk := func(name string) bool {
		return dial(t, lab, name).spec("runtime", "SystemDisks.block", "system-disk") != ""
	}

	t.Run("and returns to maintenance mode if that fails", func(t *testing.T) {
		t.Parallel()
		lab.Fault(t, "w5", "install-fails")
		lab.Replace(t, "w5", "--maintenance")
		lab.WaitJournalSince(t, configure(t, "w5"), labtest.Is(journal.Boot, "w5"))

		lab.ClearFault(t, "w5", "install-fails")
		mark := configure(t, "w5")
		lab.WaitJournalSince(t, mark, labtest.Is(journal.Ready, "w5"))
		assert.Equal(t, []string{"install w5", "boot w5"}, lab.Journal(t).Since(mark).On("w5").Of(journal.Install, journal.Boot).Lines())
		assert.True(t, hasDisk("w5"))
	})
	t.Run("and keeps trying under UnattendedInstallConfig", func(t *testing.T) {
		t.Parallel()
		lab.Fault(t, "w6", "install-fails")
		lab.Replace(t, "w6", "--maintenance")
		mark := configure(t, "w6")
		waitForDmesg(t, lab, "w6", "failed to run installer")
		assert.Equal(t, "v1.14.0", version(t, lab, "w6"))
		assert.False(t, hasDisk("w6"))
		phase := func() string {
			return dial(t, lab, "w6").spec("runtime", "UnattendedInstallStatuses.runtime", "unattended-install")
		}
		labtest.Eventually(t, "the failure to show", func() bool { return strings.Contains(phase(), "phase: failed") })

		lab.ClearFault(t, "w6", "install-fails")
		lab.WaitJournalSince(t, mark, labtest.Is(journal.Ready, "w6"))
		assert.Contains(t, phase(), "phase: installed")
	})
}

func TestAConfigIsRefusedDuringTheRebootForAnother(t *testing.T) {
	t.Parallel()
	lab := hazards.Get(t)
	n, base := dial(t, lab, "w7"), original(t, lab, "w7")
	lab.Fault(t, "w7", "slow-shutdown", "1h")
	n.apply(withReboot, base)
	assertStatus(t, errorOf(n.dryRun(auto, base)), codes.FailedPrecondition, "configuration was already applied and node is rebooting")
}

// waitForService waits until the log of a service has a text.
func waitForService(t *testing.T, lab *labtest.Lab, name, service, text string) {
	t.Helper()
	n := dial(t, lab, name)
	labtest.Eventually(t, service+" to log "+text, func() bool {
		log, _ := collect(n.Logs(n.ctx, &machineapi.LogsRequest{Namespace: "system", Id: service, TailLines: -1})) // the node may be starting
		return strings.Contains(log, text)
	})
}
