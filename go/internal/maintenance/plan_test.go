package maintenance_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/maintenance"
)

func TestOnlyAWaveOfCordonedNodesIsUnfinished(t *testing.T) {
	// The waves are w1, then w2 and w3. The lists are for the checks before, between and after them.
	for cordoned, want := range map[string]string{
		"": "[] [] []", "w1": "[w1] [] []", "w1 w2": "[w1] [] []", "w2 w3": "[] [w2 w3] []", "w1 w2 w3": "[w1] [w2 w3] []",
	} {
		waves := []maintenance.Wave{{Nodes: []string{"w1"}}, {Nodes: []string{"w2", "w3"}}}
		plan := maintenance.Plan{Passes: []maintenance.Pass{{Waves: waves}}}

		plan.NoteUnfinished(strings.Fields(cordoned))

		assert.Equal(t, want, fmt.Sprint(plan.Unfinished, waves[0].Unfinished, waves[1].Unfinished), cordoned)
	}
}
