//go:build long

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

func TestTheLabConformsAsOtherVersions(t *testing.T) {
	for talos, next := range map[string]string{"v1.8.3": "v1.9.6", "v1.14.0": "v1.14.1", "v1.18.0": "v1.18.1"} {
		t.Run(talos, func(t *testing.T) {
			lab := labtest.Start(t, labtest.Options{ControlPlanes: 3, Workers: 1, Talos: talos})
			report, err := check(t, lab, options{disrupt: "lab", installer: installerOf(next)})
			require.NoError(t, err, report)
			assert.Contains(t, report, "| holds | When the etcd leader forfeits")
		})
	}
}
