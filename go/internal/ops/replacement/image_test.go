package replacement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/ops/replacement"
)

func running(name, talos, schematic string) cluster.Node {
	node := cluster.Node{Member: cluster.Member{Name: name}, Schematic: schematic}
	node.Version = version.MustParse(talos)

	return node
}

func TestANewMachineOnAnotherImageIsNamed(t *testing.T) {
	gpu := replacement.Identifiers{Version: "v1.10.9", Schematic: "gpu"}

	for name, c := range map[string]struct {
		old              replacement.Identifiers
		talos, schematic string
		want             []finding.Code
	}{
		"the old image is right, whatever the peers have": {gpu, "1.10.9", "gpu", nil},
		"a stale template":                       {gpu, "1.8.3", "gpu", []finding.Code{"talos_version_skew"}},
		"the old machine's extensions are gone":  {gpu, "1.10.9", "base", []finding.Code{"extensions_lost"}},
		"the peers stand in for a dead machine":  {replacement.Identifiers{}, "1.10.9", "", []finding.Code{"extensions_lost"}},
		"an old machine with no schematic stays": {replacement.Identifiers{Version: "v1.10.9"}, "1.10.9", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			j, peers := replacement.Journal{Name: "w3", Old: c.old}, []cluster.Node{running("w1", "1.10.9", "base"), running("w2", "1.10.9", "base")}

			var codes []finding.Code
			for _, found := range j.JudgeImage(running("w3", c.talos, c.schematic), peers) {
				codes = append(codes, found.Code)
			}

			assert.Equal(t, c.want, codes)
		})
	}
}
