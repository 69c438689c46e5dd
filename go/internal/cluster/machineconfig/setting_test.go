package machineconfig_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
)

const (
	same = "machine: {}"
	sanA = "machine: {certSANs: [a]}"
	env  = "machine: {env: {a: b}}"
)

// base is a small config with the patch applied.
func base(t *testing.T, patch string) *document.Config {
	t.Helper()

	return configtest.Patched(t, configtest.Load(t, "machine: {type: worker, token: t, ca: {crt: b2xk}, sysctls: {}}\ncluster: {id: ours, ca: {crt: azhz}}"), patch)
}

func TestASettingIsWrittenInTheFormThatTheConfigUses(t *testing.T) {
	for patch, want := range map[string]string{
		same: "machine.install.image",
		"{apiVersion: v1alpha1, kind: UnattendedInstallConfig}": "UnattendedInstallConfig:installer.image",
	} {
		changed, err := machineconfig.InstallImage.Set(base(t, patch), "r.example/installer:v1.14.0")
		require.NoError(t, err)

		changes := document.Diff(base(t, patch), changed)
		require.Len(t, changes, 1)
		assert.Equal(t, want, changes[0].Path)
		assert.Equal(t, "r.example/installer:v1.14.0", machineconfig.InstallImage.Get(changed))
	}
}

func TestAsksForReboot(t *testing.T) {
	for patch, want := range map[string]bool{
		env:                                    true,
		"machine: {udev: {rules: [a]}}":        true,
		"machine: {features: {rbac: true}}":    true,
		sanA:                                   false,
		"cluster: {proxy: {disabled: true}}":   false,
		"{apiVersion: v1, kind: FutureConfig}": false,
	} {
		assert.Equal(t, want, machineconfig.AsksForReboot(document.Diff(base(t, same), base(t, patch))), patch)
	}
}
