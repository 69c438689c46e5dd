package config_test

import (
	"crypto/tls"
	"net"
	"testing"

	"github.com/siderolabs/crypto/x509"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

const needsReboot = "machine: {env: {A: b}}"

func (n *node) fault(kind string, arguments ...string) {
	n.Fault(n.t, n.name, kind, arguments...)
	n.t.Cleanup(func() { n.ClearFault(n.t, n.name, kind) })
}

func TestAHarmfulChangeIsReverted(t *testing.T) {
	for name, test := range map[string]struct{ node, fault, says string }{
		"one that cuts the node off": {"w1", "config-cuts-off", "no longer answered"},
		"one that breaks the node":   {"w2", "config-breaks-node", "less healthy"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			n := use(t, test.node)
			n.fault(test.fault, "harmful.example")
			before := n.active()

			result := n.config(args{"patches": san("harmful.example"), "try_timeout": 10, "settle_time": 5}).Fails(t, "config_reverted")
			assert.Contains(t, result.Msg, "was reverted")
			assert.Contains(t, result.Msg, test.says)
			assert.Len(t, n.history().Of(journal.RevertConfig), 1)
			assert.Equal(t, before, n.active())
			assert.Equal(t, before, n.next())
		})
	}
}

func TestSomeoneElsesTrialKeepsItsRevert(t *testing.T) {
	n := use(t, "w2")
	n.talosctl("apply-config", "--file", n.original)
	n.applyByHand("--mode", "try", "--timeout", "10s")

	for _, patch := range []string{san("a.example"), needsReboot} {
		n.config(labtest.Check(args{"patches": patch})).OK(t)
	}

	assert.False(t, n.changes(labtest.Check(args{"src": n.original})), "the node is about to revert to this")
	n.config(labtest.Check(args{"patches": "machine: {nope: 1}"})).Fails(t, "config_invalid")

	assert.True(t, n.changes(args{"patches": san("a.example")}), "a real run waits for the revert")
	assert.Len(t, n.history().Of(journal.RevertConfig), 1)
	assert.NotContains(t, n.active(), "by-hand")
}

func TestALongTrialStopsAChange(t *testing.T) {
	n := use(t, "w2")
	n.applyByHand("--mode", "try", "--timeout", "10m")

	n.config(labtest.Check(args{"patches": san("a.example")})).OK(t).Finding(t, "config_on_trial")
	n.config(args{"patches": san("a.example"), "try_timeout": 2}).Fails(t, "config_on_trial")
	assert.Equal(t, 1, n.applies())
}

func TestATrialOfOursIsConfirmedByTheNextRun(t *testing.T) {
	t.Run("after mode try", func(t *testing.T) {
		t.Parallel()

		n := use(t, "w3")
		try := args{"patches": san("a.example"), "mode": "try", "try_timeout": "10m"}
		require.True(t, n.changes(args{"patches": san("saved.example"), "safety_net": false}))

		assert.Equal(t, []bool{true, false}, []bool{n.changes(try), n.changes(try)})
		assert.NotContains(t, n.next(), "a.example")
		assert.True(t, n.changes(args{"patches": san("a.example")}))
		requireOnce(t, n.next(), "a.example")
	})

	t.Run("after a kill", func(t *testing.T) {
		t.Parallel()

		n := use(t, "w2")
		manifest := args{"src": n.original, "patches": san("a.example"), "try_timeout": "10m", "settle_time": "5m"}

		killed := n.start(manifest)
		n.WaitJournalSince(t, n.startedAt, labtest.Is(journal.ApplyConfig, n.name))
		killed.Kill()

		assert.Equal(t, []bool{true, false}, []bool{n.changes(manifest), n.changes(manifest)})
		requireOnce(t, n.next(), "a.example")
	})
}

func TestALostMessageAppliesTheConfigOnce(t *testing.T) {
	for fault, name := range map[string]string{"drop-reply": "w2", "drop-request": "w3"} {
		// The first baseline is written just before the trial.
		for call, strike := range map[string][]string{"dry run": nil, "trial": {"--on", journal.Write}, "confirmation": {"--on", journal.ApplyConfig}} {
			t.Run(fault+" of the "+call, func(t *testing.T) {
				n := use(t, name)
				n.forgetBaseline()
				n.fault(fault, append([]string{"ApplyConfiguration"}, strike...)...)

				assert.True(t, n.changes(args{"patches": san("a.example")}))
				requireOnce(t, n.next(), "a.example")
				assert.Equal(t, 2, n.applies(), "one trial and its confirmation")
			})
		}
	}
}

func TestAChangeThatNeedsARebootIsDrainedAndLocked(t *testing.T) {
	onEachVersion(t, func(t *testing.T, n *node) {
		result := n.config(args{"patches": needsReboot}).OK(t)
		assert.Equal(t, "reboot", result.Get("nodes.0.mode"))
		assert.Equal(t, n.name == "w3", len(result.Findings) > 0 && result.Findings[0].Code == "reboot_inferred", result.Codes())
		assert.False(t, n.changes(args{"patches": needsReboot, "mode": "reboot"}))

		var actions []string
		for _, entry := range n.history().Of(journal.Cordon, journal.ApplyConfig, journal.Reboot, journal.Boot, journal.Uncordon) {
			actions = append(actions, entry.Action)
		}

		assert.Equal(t, []string{journal.Cordon, journal.ApplyConfig, journal.Reboot, journal.Boot, journal.Uncordon}, actions)
		n.RequireCleanAuditSince(t, n.startedAt)
	})
}

func TestARunKilledDuringTheRebootIsFinishedByTheNext(t *testing.T) {
	n := use(t, "w2")
	run := args{"patches": needsReboot, "lock_duration": 5}

	killed := n.start(run)
	n.WaitJournalSince(t, n.startedAt, labtest.Is(journal.Reboot, n.name))
	killed.Kill()

	n.config(run).OK(t)
	assert.False(t, n.changes(run))
	assert.Equal(t, 1, n.reboots())
	assert.False(t, n.cordoned())
}

func TestARefusedDrainLeavesNothingStaged(t *testing.T) {
	n := use(t, "w2")
	n.Apply(t, "{apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: default}, spec: {nodeName: w2, containers: [{name: a, image: a}]}}")
	t.Cleanup(func() { n.Kubectl(t, "delete", "pod", "bare", "--force") })

	n.config(args{"patches": needsReboot}).Fails(t, "unmanaged_pod")
	assert.Zero(t, n.applies())
}

func TestAFirstConfigIsSentOnlyWhenAskedFor(t *testing.T) {
	n := use(t, "w2")
	n.Replace(t, n.name, "--maintenance")

	fingerprint := n.fingerprint()
	first := args{"nodes": n.ip, "src": n.original}
	n.config(first).Fails(t, "maintenance_mode")

	first["maintenance"], first["cert_fingerprints"] = true, "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	n.config(first).Fails(t, "fingerprint_mismatch")

	assert.Contains(t, n.config(args{"nodes": n.ip, "content": byHand, "maintenance": true}).Fails(t, "config_invalid").Msg, "not a whole one")

	first["cert_fingerprints"] = fingerprint
	assert.True(t, n.changes(labtest.Check(first)))
	assert.Zero(t, n.applies())

	assert.Equal(t, []bool{true, false}, []bool{n.changes(first), n.changes(first)})
	n.WaitReady(t)
}

// fingerprint is what the node's console would show, once it waits for a config.
func (n *node) fingerprint() (fingerprint string) {
	labtest.Eventually(n.t, "maintenance mode", func() bool {
		connection, err := tls.Dial("tcp", net.JoinHostPort(n.ip, "50000"), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h2"}}) //nolint:gosec // it is self-signed
		if err == nil {
			fingerprint = x509.SPKIFingerprint(connection.ConnectionState().PeerCertificates[0]).String()
			_ = connection.Close()
		}

		return err == nil
	})

	return fingerprint
}
