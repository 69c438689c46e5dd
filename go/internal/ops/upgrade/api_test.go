package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/ops/upgrade"
)

func TestLifecycleServiceIsUsedOnRequestAndWhereTheOldCallIsGone(t *testing.T) {
	for running, want := range map[string][2]bool{
		"v1.12.11": {false, false}, "v1.13.0": {false, true}, "v1.17.9": {false, true}, "v1.18.0": {true, true},
	} {
		release := version.MustParse(running)
		assert.Equal(t, want, [2]bool{upgrade.UsesLifecycle(release, false), upgrade.UsesLifecycle(release, true)}, running)
	}
}

func TestKernelArgsThatLifecycleServiceCarriesOverAreNotLost(t *testing.T) {
	const cmdline = "talos.platform=metal net.ifnames=0 console=ttyS0 console=ttyS1 talos.logging.kernel=tcp://a talos.logging.kernel=tcp://b\n"

	for arg, dropped := range map[string]bool{
		"net.ifnames=0": false, "talos.logging.kernel=tcp://a": false, "console=ttyS0": false,
		"console=ttyS1": true, "net.ifnames=1": true, "talos.dashboard.disabled=1": true, "talos.logging.kernel=tcp://b": true,
	} {
		assert.Equal(t, dropped, len(upgrade.DroppedKernelArgs([]string{arg}, cmdline)) > 0, arg)
	}

	assert.NotEmpty(t, upgrade.DroppedKernelArgs([]string{"console=ttyS0"}, "talos.platform=nocloud console=ttyS0"))
}
