package lab_test

import (
	"os"
	"strings"
	"testing"
	"time"

	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type applyMode = machineapi.ApplyConfigurationRequest_Mode

const (
	withReboot = machineapi.ApplyConfigurationRequest_REBOOT
	auto       = machineapi.ApplyConfigurationRequest_AUTO
	noReboot   = machineapi.ApplyConfigurationRequest_NO_REBOOT
	staged     = machineapi.ApplyConfigurationRequest_STAGED
	try        = machineapi.ApplyConfigurationRequest_TRY
)

func (n *node) submit(req *machineapi.ApplyConfigurationRequest) (*machineapi.ApplyConfiguration, error) {
	reply, err := n.ApplyConfiguration(n.ctx, req)
	if err != nil {
		return nil, err
	}
	return reply.GetMessages()[0], nil
}

func (n *node) apply(mode applyMode, config string) *machineapi.ApplyConfiguration {
	n.t.Helper()
	reply, err := n.submit(&machineapi.ApplyConfigurationRequest{Mode: mode, Data: []byte(config)})
	require.NoError(n.t, err)
	return reply
}

func (n *node) dryRun(mode applyMode, config string) (*machineapi.ApplyConfiguration, error) {
	return n.submit(&machineapi.ApplyConfigurationRequest{Mode: mode, Data: []byte(config), DryRun: true})
}

func (n *node) try(config string, timeout time.Duration) {
	n.t.Helper()
	require.NoError(n.t, errorOf(n.submit(&machineapi.ApplyConfigurationRequest{Mode: try, Data: []byte(config), TryModeTimeout: durationpb.New(timeout)})))
}

func underMachine(config, line string) string {
	return strings.Replace(config, "machine:\n", "machine:\n    "+line+"\n", 1)
}

func original(t *testing.T, lab *labtest.Lab, name string) string {
	t.Helper()
	config, err := os.ReadFile(lab.MachineConfig(name))
	require.NoError(t, err)
	return string(config)
}

func TestDryRunsAnswerAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	n, base := dial(t, lab, "cp1"), original(t, lab, "cp1")

	t.Run("comments are no change", func(t *testing.T) {
		reply, err := n.dryRun(auto, "# note\n"+base)
		require.NoError(t, err)
		assert.Equal(t, noReboot, reply.GetMode())
		assert.Equal(t, "Dry run summary:\nApplied configuration without a reboot (skipped in dry-run).\nConfig diff:\n\nNo changes.", reply.GetModeDetails())
	})
	t.Run("the diff leaks the key next to the change", func(t *testing.T) {
		reply, err := n.dryRun(auto, strings.Replace(base, "certSANs: []", "certSANs: [a.example]", 1))
		require.NoError(t, err)
		assert.Regexp(t, `(?s)--- a\n\+\+\+ b\n@@.*key: LS0t.*\+ +- a.example`, reply.GetModeDetails())
	})
	t.Run("an empty env needs a reboot and shows no change", func(t *testing.T) {
		reply, err := n.dryRun(auto, underMachine(base, "env: {}"))
		require.NoError(t, err)
		assert.Equal(t, withReboot, reply.GetMode())
		assert.Contains(t, reply.GetModeDetails(), "No changes.")
	})
	for _, refused := range []struct{ config, message string }{
		{underMachine(base, "env: {A: b}"), "this config change can't be applied in immediate mode\ndiff:\n--- a\n"},
		{strings.Replace(base, "type: controlplane", "type: bogus", 1), `unknown machine type "bogus"`},
		{base + "---\napiVersion: v1alpha1\nkind: NopeConfig\nname: x\n", `"NopeConfig" "v1alpha1": not registered`},
		{underMachine(base, "nope: 1"), "unknown keys found during decoding:\nmachine:\n    nope: 1\n"},
		{"", "config not found"},
		{"[", "did not find expected node content"},
		{"apiVersion: v1alpha1\nkind: HostnameConfig\nauto: stable\n", "doesn't contain v1alpha1 config, did you mean to patch"},
		{base + "---\napiVersion: v1alpha1\nkind: HostnameConfig\nauto: stable\n", "duplicate document v1alpha1/HostnameConfig/ is not allowed"},
		{strings.Replace(base, "network: {}", "network: {hostname: x}", 1), "static hostname is already set in v1alpha1 config"},
		{strings.Replace(base, "kubelet:v1.30.0", "kubelet:v1.29.0", 1), "kubelet image is not valid"},
	} {
		assertStatus(t, errorOf(n.dryRun(noReboot, refused.config)), codes.InvalidArgument, refused.message)
	}
	assertStatus(t, errorOf(n.submit(&machineapi.ApplyConfigurationRequest{Mode: 9, Data: []byte(base)})), codes.Unknown, "incorrect mode '9'")
}

func TestAppliesAnswerAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	base := original(t, lab, "w2")
	first, second := underMachine(base, "nodeLabels: {try: first}"), underMachine(base, "nodeLabels: {try: second}")

	t.Run("the bytes are kept, and a staged config waits for the next apply to overwrite it", func(t *testing.T) {
		n := dial(t, lab, "w2")
		assert.Equal(t, "Staged configuration to be applied after the next reboot", n.apply(staged, first).GetModeDetails())
		assert.Equal(t, []string{base, first}, []string{n.config("v1alpha1"), n.config("persistent")})
		n.apply(auto, "# mine\n"+base)
		assert.Equal(t, []string{"# mine\n" + base, "# mine\n" + base}, []string{n.config("v1alpha1"), n.config("persistent")})
		n.apply(auto, base)
	})
	t.Run("a second try reverts to the first", func(t *testing.T) {
		n, mark := dial(t, lab, "w2"), lab.Mark(t)
		assert.Contains(t, n.apply(try, first).GetModeDetails(), "\nThe config is applied in 'try' mode and will be automatically reverted back in 1m0s")
		n.try(second, 0)
		lab.WaitJournalSince(t, mark, labtest.Is(journal.RevertConfig, "w2"))
		assert.Equal(t, []string{first, base}, []string{n.config("v1alpha1"), n.config("persistent")})
	})
	t.Run("a dry run cancels the revert", func(t *testing.T) {
		const timeout = 2 * time.Second
		n := dial(t, lab, "w2")
		// On a busy machine the revert may come first, and then there is nothing to see.
		labtest.Eventually(t, "a dry run within the try's time", func() bool {
			n.apply(auto, base)
			n.try(second, timeout)
			require.NoError(t, errorOf(n.dryRun(auto, base)))
			return n.config("v1alpha1") == second
		})
		time.Sleep(timeout + 100*time.Millisecond)
		assert.Equal(t, []string{second, base}, []string{n.config("v1alpha1"), n.config("persistent")})
	})
	t.Run("the zero mode reboots with no change, and the saved config is then out of sight", func(t *testing.T) {
		restart(t, lab, "w2", func(n *node) error {
			return errorOf(n.submit(&machineapi.ApplyConfigurationRequest{Data: []byte(base)}))
		})
		n := dial(t, lab, "w2")
		assert.Equal(t, base, n.config("v1alpha1"))
		assertStatus(t, errorOf(n.get("config", "MachineConfigs.config.talos.dev", "persistent")), codes.NotFound, "")
	})
	t.Run("Talos 1.8 shows a staged config only as a file, and knows no newer document", func(t *testing.T) {
		n, old := dial(t, lab, "w1"), original(t, lab, "w1")
		n.apply(staged, "# staged\n"+old)
		file, err := n.read("/system/state/config.yaml")
		require.NoError(t, err)
		assert.Equal(t, "# staged\n"+old, file)
		assertStatus(t, errorOf(n.get("config", "MachineConfigs.config.talos.dev", "persistent")), codes.NotFound, "")
		assertStatus(t, errorOf(n.dryRun(auto, old+"---\napiVersion: v1alpha1\nkind: HostnameConfig\nauto: stable\n")), codes.InvalidArgument, "not registered")
		n.apply(auto, old)
	})
	lab.WaitReady(t)
}

func TestMaintenanceModeAnswersAsOnARealNode(t *testing.T) {
	lab := fleet.Get(t)
	restart(t, lab, "w3", wipe("STATE", "EPHEMERAL"))
	n, base := dialMaintenance(t, lab, "w3"), original(t, lab, "w3")

	assertStatus(t, errorOf(n.Version(n.ctx, empty)), codes.Unimplemented, "API is not implemented in maintenance mode")
	assertStatus(t, reboot(n), codes.Unimplemented, "method Reboot not implemented")
	status, err := n.get("runtime", "MachineStatuses.runtime.talos.dev", "machine")
	require.NoError(t, err)
	assert.Regexp(t, `(?s)stage: maintenance.*ready: true`, status.GetSpec().GetYamlSpec())
	assertStatus(t, errorOf(n.get("config", "MachineConfigs.config.talos.dev", "v1alpha1")), codes.PermissionDenied, "not authorized")
	assertStatus(t, errorOf(n.dryRun(noReboot, base)), codes.Unimplemented, "apply configuration --mode='no-reboot' is not supported in maintenance mode")
	assertStatus(t, errorOf(n.dryRun(auto, "[")), codes.Unknown, "failed to parse config: decode error")
	_, err = dial(t, lab, "w3").Version(n.ctx, empty)
	assertStatus(t, err, codes.Unavailable, "x509: certificate signed by unknown authority")
	assert.NotContains(t, err.Error(), "possibly because")

	assert.Equal(t, withReboot, n.apply(auto, base).GetMode())
	lab.WaitReady(t)
	assert.Equal(t, base, dial(t, lab, "w3").config("persistent"))
}

// wipe resets a node without grace, and reboots it.
func wipe(labels ...string) func(*node) error {
	req := &machineapi.ResetRequest{Reboot: true}
	for _, label := range labels {
		req.SystemPartitionsToWipe = append(req.SystemPartitionsToWipe, &machineapi.ResetPartitionSpec{Label: label, Wipe: true})
	}
	return func(n *node) error { return errorOf(n.Reset(n.ctx, req)) }
}
