package configure_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/drift"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/ops/configure"
)

const (
	same  = "machine: {}"
	sanA  = "machine: {certSANs: [a]}"
	sanB  = "machine: {certSANs: [b]}"
	sanAB = "machine: {certSANs: [a, b]}"
	env   = "machine: {env: {a: b}}"

	badFlag  = "machine: {kubelet: {extraArgs: {cert-dir: /var/pki}}}"
	etcdFlag = "cluster: {etcd: {extraArgs: {heartbeat-interval: '200'}}}"
	module   = "machine: {kernel: {modules: [{name: nfs}]}}"
	noModule = "machine: {kernel: {$patch: delete}}"
)

func volumeKey(key string) string {
	return configtest.Document("VolumeConfig", "name: EPHEMERAL, encryption: {provider: luks2, keys: ["+key+"]}")
}

// base is a control plane config with the patch applied, or nil for no patch.
func base(t *testing.T, patch string) *document.Config {
	t.Helper()

	if patch == "" {
		return nil
	}

	return configtest.Patched(t, configtest.Load(t, configtest.Generated(t)), patch)
}

func TestPlan(t *testing.T) {
	for name, test := range map[string]struct {
		// Configs are given as patches to the base.
		active, saved, baseline, whole string
		patch, talos                   string
		mode                           configure.Mode
		onTrial, nodeAsksForReboot     bool

		wantMode configure.Mode
		wantNext string
		want     []string
	}{
		"a patch that is there needs nothing":   {active: sanA, patch: sanA, mode: configure.Reboot, wantMode: configure.None},
		"a patch needs no reboot":               {patch: sanA, wantMode: configure.NoReboot, wantNext: sanA},
		"the node asks for a reboot":            {patch: env, nodeAsksForReboot: true, wantMode: configure.Reboot},
		"no_reboot refuses a reboot":            {patch: env, mode: configure.NoReboot, nodeAsksForReboot: true, wantMode: configure.NoReboot, want: []string{"blocker reboot_required"}},
		"try refuses a reboot":                  {patch: env, mode: configure.Try, nodeAsksForReboot: true, wantMode: configure.Try, want: []string{"blocker reboot_required"}},
		"staging needs no reboot":               {patch: env, mode: configure.Staged, nodeAsksForReboot: true, wantMode: configure.Staged, wantNext: env},
		"on 1.14 the table asks for the reboot": {patch: env, talos: "1.14.0-rc.1", wantMode: configure.Reboot, want: []string{"warning reboot_inferred"}},
		"on 1.14 most changes need none":        {patch: sanA, talos: "1.14.0", wantMode: configure.NoReboot},
		"a node never asks for a document's sake": {
			patch: "{apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {a: b}}", talos: "1.13.0", wantMode: configure.Reboot, want: []string{"warning reboot_inferred"},
		},
		"removing by position cannot be repeated": {
			active: sanAB, patch: "[{op: remove, path: /machine/certSANs/0}]", wantMode: configure.NoReboot, want: []string{"blocker patch_not_repeatable"},
		},

		"a patch goes into a staged config too": {saved: sanA, patch: sanB, wantMode: configure.NoReboot, wantNext: sanAB, want: []string{"warning config_staged"}},
		"a staged patch builds on the last":     {saved: sanA, patch: sanB, mode: configure.Staged, wantMode: configure.Staged, wantNext: sanAB, want: []string{"warning config_staged"}},
		"a staged patch is staged once":         {saved: sanA, patch: sanA, mode: configure.Staged, wantMode: configure.None, want: []string{"warning config_staged"}},
		"a staged config that lacks the patch gets it": {
			active: sanB, saved: sanA, patch: sanB, wantMode: configure.Staged, wantNext: sanAB, want: []string{"warning config_staged"},
		},
		"the active config leaves a staged one alone": {saved: sanA, whole: same, wantMode: configure.None, wantNext: sanA, want: []string{"warning config_staged"}},
		"a whole config may not discard a staged one": {saved: sanA, baseline: same, whole: sanB, wantMode: configure.NoReboot, want: []string{"blocker staged_config_lost"}},
		"a whole config may include a staged one":     {saved: sanA, baseline: same, whole: sanAB, wantMode: configure.NoReboot},
		"our own staged config gives way to the next": {
			saved: sanA, baseline: sanA, whole: sanB, mode: configure.Staged, wantMode: configure.Staged, want: []string{"warning staged_config_lost"},
		},

		"a trial of the wanted config is confirmed": {active: sanA, saved: same, onTrial: true, patch: sanA, wantMode: configure.NoReboot, wantNext: sanA},
		"so is one that left nothing to compare":    {active: sanA, onTrial: true, baseline: same, whole: sanA, wantMode: configure.NoReboot},
		"what seems a trial may hide a staged config": {
			saved: sanA, onTrial: true, baseline: sanA, whole: same, wantMode: configure.NoReboot, wantNext: same, want: []string{"warning staged_config_lost"},
		},
		"a trial is not tried again": {active: sanA, saved: same, onTrial: true, patch: sanA, mode: configure.Try, wantMode: configure.None},

		"an old config would undo a live change": {active: sanA, baseline: same, whole: same, wantMode: configure.NoReboot, want: []string{"blocker config_drift"}},
		"a change in the config alone is fine":   {active: sanA, baseline: sanA, whole: same, wantMode: configure.NoReboot},
		"without a baseline drift is unknown":    {active: sanA, whole: same, wantMode: configure.NoReboot, want: []string{"warning drift_not_checked"}},

		"a staged config is compared with the live one": {
			patch: "cluster: {secretboxEncryptionSecret: {$patch: delete}}", mode: configure.Staged, wantMode: configure.Staged, want: []string{"blocker identity_change"},
		},
		"so is one on trial":            {patch: "machine: {network: {hostname: w9}}", mode: configure.Try, wantMode: configure.Try, want: []string{"blocker node_renamed"}},
		"a config that fails at boot":   {patch: badFlag, wantMode: configure.NoReboot, want: []string{"blocker config_unusable"}},
		"an older fault stops no patch": {active: badFlag, patch: sanA, wantMode: configure.NoReboot},
		"but it stops a reboot":         {active: badFlag, patch: env, nodeAsksForReboot: true, wantMode: configure.Reboot, want: []string{"blocker config_unusable"}},
		"as does a change of identity that someone staged": {
			saved: "cluster: {network: {dnsDomain: a.test}}", patch: env, nodeAsksForReboot: true, wantMode: configure.Reboot,
			want: []string{"blocker identity_change", "warning config_staged"},
		},
		"registry credentials wait for a boot": {
			patch: "machine: {registries: {config: {r.example: {auth: {username: a}}}}}", wantMode: configure.NoReboot, want: []string{"warning config_deferred"},
		},
		"kernel arguments wait for later": {patch: "machine: {install: {extraKernelArgs: [a]}}", wantMode: configure.NoReboot, want: []string{"warning config_deferred"}},

		"etcd reads its flags at boot": {patch: etcdFlag, talos: "1.8.4", wantMode: configure.Reboot, want: []string{"warning reboot_inferred"}},
		"which no_reboot refuses": {
			patch: etcdFlag, mode: configure.NoReboot, wantMode: configure.NoReboot, want: []string{"blocker reboot_required", "warning reboot_inferred"},
		},
		"a kernel module is loaded at once": {patch: module, wantMode: configure.NoReboot},
		"but never unloaded":                {active: module, patch: noModule, wantMode: configure.Reboot, want: []string{"warning reboot_inferred"}},
		"nor given other parameters": {
			active: configtest.Document("KernelModuleConfig", "name: nfs"), patch: configtest.Document("KernelModuleConfig", "name: nfs, parameters: [a=1]"),
			wantMode: configure.Reboot, want: []string{"warning reboot_inferred"},
		},
		"a module may move to its document": {active: module, patch: noModule + "\n---\n" + configtest.Document("KernelModuleConfig", "name: nfs"), wantMode: configure.NoReboot},
		"a volume's keys are enrolled at boot": {
			active: volumeKey("{slot: 0, nodeID: {}}"), patch: volumeKey("{slot: 1, tpm: {}}"), wantMode: configure.Reboot, want: []string{"warning reboot_inferred"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			current := machineconfig.State{
				Active: base(t, cmp.Or(test.active, same)), Saved: base(t, test.saved), OnTrial: test.onTrial, Talos: version.MustParse(cmp.Or(test.talos, "1.12.6")),
			}

			change := configure.Change{Config: base(t, test.whole), Patches: configtest.Patches(t, test.patch)}
			plan, err := configure.NewPlan(identity.Node{Name: "w1"}, current, change, cmp.Or(test.mode, configure.Auto))
			require.NoError(t, err)

			var baseline *drift.Baseline
			if test.baseline != "" {
				baseline = drift.Of("machine", base(t, test.baseline))
			}

			plan.Resolve(test.nodeAsksForReboot)
			plan.Protect(baseline, "there is none")

			var got []string
			for _, found := range plan.Findings {
				got = append(got, string(found.Severity)+" "+string(found.Code))
			}

			assert.Equal(t, test.want, got)
			assert.Equal(t, test.wantMode, plan.Mode)

			if test.wantNext != "" {
				assert.Empty(t, document.Diff(base(t, test.wantNext), plan.Wanted.Next()))
			}
		})
	}
}

func TestAConfigFromBeforeAnUpgradeIsNamedAsADowngrade(t *testing.T) {
	kubelet := func(tag string) string { return "machine: {kubelet: {image: 'r.example:5000/kubelet:" + tag + "'}}" }
	installer := func(tag string) string { return "machine: {install: {image: 'installer:" + tag + "'}}" }

	const minorBack = "this config would downgrade Kubernetes on w1 from v1.33.1 to v1.32.4"

	for name, test := range map[string]struct{ active, baseline, whole, want string }{
		"after an upgrade of ours":            {kubelet("v1.33.1-fat"), kubelet("v1.32.4-fat"), kubelet("v1.32.4-fat"), minorBack},
		"with no baseline":                    {kubelet("v1.33.1"), "", kubelet("v1.32.4"), minorBack},
		"with a baseline from after it":       {kubelet("v1.33.1"), kubelet("v1.33.1"), kubelet("v1.32.4"), minorBack},
		"in the document of 1.14":             {kubelet("v1.33.1"), "", "{apiVersion: v1alpha1, kind: KubeletConfig, image: 'kubelet:v1.32.4'}", minorBack},
		"the file may take a patch back":      {kubelet("v1.33.1"), kubelet("v1.33.1"), kubelet("v1.33.0"), ""},
		"the file may go forward":             {kubelet("v1.32.4"), "", kubelet("v1.33.1"), ""},
		"the file may name another installer": {installer("v1.12.6"), "", installer("v1.11.6"), ""},
		"unless an upgrade set that": {
			installer("v1.12.6"), installer("v1.11.6"), installer("v1.11.6"), "this config would downgrade the install image on w1 from v1.12.6 to v1.11.6",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := configure.NewPlan(identity.Node{Name: "w1"}, machineconfig.State{Active: base(t, test.active)}, configure.Change{Config: base(t, test.whole)}, configure.Auto)
			require.NoError(t, err)

			var baseline *drift.Baseline
			if test.baseline != "" {
				baseline = drift.Of("machine", base(t, test.baseline))
			}

			plan.Protect(baseline, "there is none")

			var got string

			for _, blocker := range finding.Blockers(plan.Findings) {
				assert.Equal(t, configure.Drift, blocker.Code)
				got += blocker.Message
			}

			assert.Equal(t, test.want, got)
		})
	}
}
