package configure_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/configtest"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/ops/configure"
)

func TestOnlyOurOwnChangeIsUndone(t *testing.T) {
	type configs struct {
		active, saved string
		onTrial       bool
	}

	state := func(c configs) machineconfig.State {
		return machineconfig.State{Active: base(t, cmp.Or(c.active, same)), Saved: base(t, c.saved), OnTrial: c.onTrial}
	}

	// The change adds the name b.
	for name, test := range map[string]struct {
		previous, now configs
		// want is the active config to restore, or empty for none.
		want string
	}{
		"the change was made":                {now: configs{active: sanB}, want: same},
		"it was only staged":                 {now: configs{saved: sanB}, want: same},
		"it was never made":                  {want: same},
		"it went into a staged config too":   {previous: configs{saved: sanA}, now: configs{active: sanB, saved: sanAB}, want: same},
		"it confirmed a killed run's trial":  {previous: configs{active: sanB, saved: same, onTrial: true}, now: configs{active: sanB}, want: same},
		"it waited for someone else's trial": {previous: configs{active: sanA, saved: same, onTrial: true}, now: configs{active: sanB}, want: same},
		"someone has applied another":        {now: configs{active: sanAB}},
		"someone has staged another":         {now: configs{active: sanB, saved: sanAB}},
		"a trial hid the previous config":    {previous: configs{active: sanA, onTrial: true}, now: configs{active: sanB}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := configure.Restorable("w1", state(test.previous), state(test.now), configure.Change{Patches: configtest.Patches(t, sanB)}, configure.Auto)
			if test.want == "" {
				assert.Equal(t, machineconfig.Superseded, finding.Reason(err))

				return
			}

			require.NoError(t, err)
			assert.Empty(t, document.Diff(base(t, test.want), got.Active))
		})
	}
}

func TestOnlyAMachineThatRunsFromItsDiskIsInstalled(t *testing.T) {
	early, booted := []string{"apid", "machined"}, []string{"apid", "etcd", "kubelet"}

	for name, test := range map[string]struct {
		state configure.InstallState
		want  bool
	}{
		"the API answers before the install":   {configure.InstallState{Stage: "booting", Services: early}, false},
		"and during it":                        {configure.InstallState{Stage: "installing", Services: early}, false},
		"and before the reboot":                {configure.InstallState{Stage: "rebooting", Services: booted}, false},
		"an unattended one waits for a reboot": {configure.InstallState{Stage: "booting", Services: booted, Phase: "waiting-for-reboot"}, false},
		"a node waits for the bootstrap":       {configure.InstallState{Stage: "booting", Services: booted}, true},
		"a node runs":                          {configure.InstallState{Stage: "running", Services: early, Phase: "installed"}, true},
	} {
		got, _ := test.state.Installed()
		assert.Equal(t, test.want, got, name)
	}
}
