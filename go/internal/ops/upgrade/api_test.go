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
