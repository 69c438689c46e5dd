package lab_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestUpgradesGoWrongOnDemand(t *testing.T) {
	lab := fleet.Get(t)
	bootsOf := func(t *testing.T, act func()) (versions []string) {
		mark := lab.Mark(t)
		act()
		lab.WaitReady(t)
		for _, entry := range lab.Journal(t).Since(mark).Of(journal.Boot) {
			versions = append(versions, entry.Details["version"])
		}
		return versions
	}

	t.Run("a missing image is refused within the call", func(t *testing.T) {
		n := dial(t, lab, "w3")
		assertStatus(t, errorOf(n.Upgrade(n.ctx, installer("v1.12.99"))), codes.Unknown, "error validating installer image")
		pull := &machineapi.ImagePullRequest{Namespace: common.ContainerdNamespace_NS_SYSTEM, Reference: installer("v1.14.0").GetImage()}
		assert.ErrorContains(t, errorOf(n.ImagePull(n.ctx, pull)), "not found")
	})
	t.Run("an installer that was pulled ahead still has to come from the registry", func(t *testing.T) {
		n, req := dial(t, lab, "w3"), installer("v1.12.8")
		require.NoError(t, errorOf(n.ImagePull(n.ctx, &machineapi.ImagePullRequest{Namespace: common.ContainerdNamespace_NS_SYSTEM, Reference: req.GetImage()})))
		lab.Fault(t, "w3", "missing-image", "v1.12.8")
		defer lab.ClearFault(t, "w3", "missing-image")
		assertStatus(t, errorOf(n.Upgrade(n.ctx, req)), codes.Unknown, "error validating installer image")
	})
	t.Run("a staged upgrade does not drain, and rollback is a toggle", func(t *testing.T) {
		mark, req := lab.Mark(t), installer("v1.12.7")
		req.Stage = true
		assert.Equal(t, []string{"v1.12.7", "v1.12.6", "v1.12.7", "v1.12.6"}, bootsOf(t, func() {
			upgrade(t, lab, "w3", req)
			for range 3 {
				rollback(t, lab, "w3")
			}
		}))
		assert.Empty(t, lab.Journal(t).Since(mark).Of(journal.TalosCordon))
	})
	t.Run("the node falls back, at once or after showing the new version", func(t *testing.T) {
		lab.Fault(t, "w3", "boot-fallback")
		assert.Equal(t, []string{"v1.12.6"}, bootsOf(t, func() { upgrade(t, lab, "w3", installer("v1.12.7")) }))
		lab.Fault(t, "w3", "late-fallback", "200ms")
		assert.Equal(t, []string{"v1.12.7", "v1.12.6"}, bootsOf(t, func() { upgrade(t, lab, "w3", installer("v1.12.7")) }))
	})
	t.Run("a lost reply takes effect and a lost request does not", func(t *testing.T) {
		for kind, boots := range map[string]int{"drop-reply": 1, "drop-request": 0} {
			lab.Fault(t, "w3", kind)
			assert.Len(t, bootsOf(t, func() { assertStatus(t, reboot(dial(t, lab, "w3")), codes.Unavailable, "") }), boots, kind)
		}
	})
	t.Run("a reboot during an install is answered with OK and dropped", func(t *testing.T) {
		lab.Fault(t, "w3", "slow-install", "1h")
		n := dial(t, lab, "w3")
		require.NoError(t, errorOf(n.Upgrade(n.ctx, installer("v1.12.7"))))
		mark := lab.Mark(t)
		require.NoError(t, reboot(n))
		assert.Equal(t, "true", lab.Changes(t).Since(mark)[0].Details["dropped"])
		assert.Equal(t, []string{"v1.12.6"}, bootsOf(t, func() { lab.Fault(t, "w3", "power-cycle") }))
		lab.ClearFault(t, "w3", "slow-install")
	})
	t.Run("a node that is never ready says why", func(t *testing.T) {
		lab.Fault(t, "w3", "never-ready")
		lab.Fault(t, "w3", "service-fails", "ext-tgtd")
		restart(t, lab, "w3", reboot)
		awaitNode(t, lab, "w3", corev1.ConditionFalse)
		assert.Regexp(t, `(?s)ext-tgtd not running.*nodeReady`, lab.Talosctl(t, "get", "machinestatus", "-o", "yaml", "-n", lab.Node(t, "w3")))
		assert.Contains(t, lab.Talosctl(t, "logs", "ext-tgtd", "-n", lab.Node(t, "w3")), "exited with code 1")
		lab.ClearFault(t, "w3", "never-ready")
		lab.ClearFault(t, "w3", "service-fails")
		lab.WaitReady(t)
	})
}

func TestEndpointsFailOnDemand(t *testing.T) {
	lab := fleet.Get(t)
	briefly := func(n *node, target string) error {
		ctx, cancel := context.WithTimeout(client.WithNode(n.ctx, target), 300*time.Millisecond)
		defer cancel()
		return errorOf(n.Version(ctx, empty))
	}
	holder := func() string {
		n := dial(t, lab, "vip")
		reply, err := n.Hostname(n.ctx, empty)
		require.NoError(t, err)
		return reply.GetMessages()[0].GetHostname()
	}

	t.Run("the VIP leaves a node that goes down", func(t *testing.T) {
		lab.Fault(t, "cp1", "take-vip")
		assert.Equal(t, "cp1", holder())
		lab.Fault(t, "cp1", "power-off")
		assert.NotEqual(t, "cp1", holder())
		assert.Contains(t, lab.Run(t, "kubectl", "--server", "https://"+lab.Node(t, "cp1")+":6443", "version").Stderr, "refused")
		labtest.Eventually(t, "Kubernetes at the VIP", func() bool { return lab.Run(t, "kubectl", "get", "nodes").Code == 0 })
		lab.Fault(t, "cp1", "power-on")
		lab.WaitReady(t)
	})
	t.Run("a fault can wait for an entry in the journal, and end by itself", func(t *testing.T) {
		mark := lab.Mark(t)
		lab.Fault(t, "vip", "endpoint-reset", "--on", "down:w3", "--for", "100ms")
		restart(t, lab, "w3", reboot)
		lab.WaitJournalSince(t, mark, func(entry labtest.Entry) bool { return entry.Details["cleared"] != "" })
		assert.Equal(t, []string{"down w3", "fault vip", "fault vip"}, lab.Journal(t).Since(mark).Of(journal.Down, journal.Fault).Lines())
	})
	t.Run("a silent endpoint swallows a connection that was open", func(t *testing.T) {
		n := dial(t, lab, "cp2")
		require.NoError(t, errorOf(n.Version(n.ctx, empty)))
		lab.Fault(t, "cp2", "endpoint-silent")
		assertStatus(t, briefly(n, "cp2"), codes.DeadlineExceeded, "")
		assert.NoError(t, errorOf(dial(t, lab, "cp1").Version(client.WithNode(n.ctx, "cp2"), empty)), "other nodes still reach it")
		lab.ClearFault(t, "cp2", "endpoint-silent")
	})
	t.Run("a Talos API that refuses does so to other nodes too", func(t *testing.T) {
		lab.Fault(t, "cp2", "talos-refused")
		for _, endpoint := range []*node{dial(t, lab, "cp1"), dial(t, lab, "cp2")} {
			assertStatus(t, errorOf(endpoint.Version(client.WithNode(endpoint.ctx, "cp2"), empty)), codes.Unavailable, "connection refused")
		}
		lab.ClearFault(t, "cp2", "talos-refused")
	})
	t.Run("a config cuts the node off until it is reverted", func(t *testing.T) {
		mark, base := lab.Mark(t), original(t, lab, "w2")
		lab.Fault(t, "w2", "config-cuts-off")
		dial(t, lab, "w2").try(underMachine(base, "sysctls: {net.ipv4.ip_forward: '0'}"), 1500*time.Millisecond)
		err := briefly(dial(t, lab, "cp1"), "w2")
		if len(lab.Journal(t).Since(mark).Of(journal.RevertConfig)) == 0 {
			assertStatus(t, err, codes.DeadlineExceeded, "")
		}
		lab.WaitJournalSince(t, mark, labtest.Is(journal.RevertConfig, "w2"))
		lab.ClearFault(t, "w2", "config-cuts-off")
		assert.Equal(t, base, dial(t, lab, "w2").config("v1alpha1"))
	})
	t.Run("an API server with a broken image takes its address with it, and gives up the VIP", func(t *testing.T) {
		n, base := dial(t, lab, "cp2"), original(t, lab, "cp2")
		lab.Fault(t, "cp2", "take-vip")
		lab.Fault(t, "cp2", "broken-image", "v1.30.9")
		n.apply(noReboot, strings.Replace(base, "kube-apiserver:v1.30.0", "kube-apiserver:v1.30.9", 1))
		assert.Contains(t, lab.Run(t, "kubectl", "--server", "https://"+lab.Node(t, "cp2")+":6443", "version").Stderr, "refused")
		assert.NotEqual(t, "cp2", holder())
		labtest.Eventually(t, "the mirror pod to follow", func() bool {
			return lab.Run(t, "kubectl", "get", "pod", "-n", "kube-system", "kube-apiserver-cp2", "-o",
				"jsonpath={.status.containerStatuses[0].image} {.status.containerStatuses[0].ready}").Stdout == "registry.k8s.io/kube-apiserver:v1.30.9 false"
		})
		n.apply(noReboot, base)
		lab.ClearFault(t, "cp2", "broken-image")
	})
	lab.WaitReady(t)
}

func TestABadFaultIsRefusedByName(t *testing.T) {
	lab := fleet.Get(t)
	for args, message := range map[string]string{
		"w9 power-off":    `no node "w9"`,
		"w1 explode":      `no fault "explode"`,
		"w1 etcd-down":    "w1 is a worker",
		"w1 slow-install": "needs a value",
	} {
		out := lab.Run(t, labtest.LabBinary(), append([]string{"fault", "--dir", lab.Dir}, strings.Fields(args)...)...)
		assert.NotZero(t, out.Code)
		assert.Contains(t, out.Stderr, message)
	}
}
