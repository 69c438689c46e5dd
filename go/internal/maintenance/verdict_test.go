package maintenance_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

func TestPhaseOf(t *testing.T) {
	node := func(boot, stage string, ready bool) cluster.Node {
		return cluster.Node{BootID: boot, Status: cluster.Status{Stage: stage, Ready: ready}}
	}

	for name, c := range map[string]struct {
		node cluster.Node
		want maintenance.Phase
	}{
		"the old boot may still read as ready":    {node("old", "running", true), maintenance.NotStarted},
		"an install is under way":                 {node("old", "upgrading", false), maintenance.Leaving},
		"a staged install has a boot of its own":  {node("new", "upgrading", false), maintenance.Leaving},
		"a node that does not answer is away":     {cluster.Node{BootID: "new", Err: assert.AnError}, maintenance.Away},
		"a new boot is not enough":                {node("new", "running", false), maintenance.Booted},
		"a new boot that is running and is ready": {node("new", "running", true), maintenance.Ready},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, maintenance.PhaseOf(operation.Disruption{BootID: "old"}, c.node))
		})
	}
}

func TestVerify(t *testing.T) {
	old, wanted := version.MustParse("1.8.3"), version.MustParse("1.9.6")
	image := operation.Image{Version: wanted, Schematic: "a", Extensions: []string{"i915-ucode", "iscsi"}}

	running := func(release version.Version, schematic string, extensions ...string) cluster.Node {
		node := cluster.Node{Release: talos.Release{Version: release}, Schematic: schematic}
		for _, name := range extensions {
			node.Extensions = append(node.Extensions, cluster.Extension{Name: name})
		}

		return node
	}

	for name, c := range map[string]struct {
		want    operation.Image
		node    cluster.Node
		verdict string
	}{
		"all is as wanted":                  {image, running(wanted, "a", "i915-ucode", "iscsi"), ""},
		"it fell back":                      {image, running(old, "a", "i915-ucode", "iscsi"), "blocker version_mismatch"},
		"it has no schematic":               {image, running(wanted, ""), "blocker extensions_lost"},
		"an extension is gone":              {image, running(wanted, "a", "iscsi"), "blocker extensions_lost"},
		"the factory renamed one":           {image, running(wanted, "a", "i915", "iscsi"), "warning extensions_lost"},
		"a custom image swapped one":        {operation.Image{Extensions: []string{"zfs"}}, running(wanted, "", "iscsi"), "blocker extensions_lost"},
		"a rollback left the version":       {operation.Image{NotVersion: wanted}, running(old, ""), ""},
		"a rollback found the same version": {operation.Image{NotVersion: wanted}, running(wanted, ""), "warning version_mismatch"},
	} {
		t.Run(name, func(t *testing.T) {
			var verdict string
			for _, found := range maintenance.Verify(c.want, c.node) {
				verdict += fmt.Sprintf("%s %s", found.Severity, found.Code)
			}

			assert.Equal(t, c.verdict, verdict)
		})
	}
}

func TestANodeThatComesBackWrongMayHaveBootedFromElsewhere(t *testing.T) {
	want := operation.Image{Version: version.MustParse("1.9.6"), Schematic: "a", Extensions: []string{"zfs"}}

	for _, running := range []string{"1.9.6", "1.8.3"} {
		found := maintenance.Verify(want, cluster.Node{Release: talos.Release{Version: version.MustParse(running)}})
		assert.Contains(t, found[0].Remedy, "booted from an ISO or PXE")
	}
}
