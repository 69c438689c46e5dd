package tfplan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/client/tfplan"
)

func TestAResizeDestroysOnlyWhatLeaves(t *testing.T) {
	staying := tfplan.Nodes{"cp1": {"address": "192.0.2.10"}, "w3": {}}
	leaving := tfplan.Nodes{"w2": {"address": "192.0.2.21"}}

	for resource, want := range map[string]string{
		`"index": "w3", "change": {"actions": ["create"]}`:                                               "",
		`"index": "w2", "change": {"actions": ["delete"], "before": {"dns": "192.0.2.10"}}`:              "",
		`"index": 1, "change": {"actions": ["delete"], "before": {"ips": [["192.0.2.21/24"]]}}`:          "",
		`"index": 1, "change": {"actions": ["delete"], "before": {"ips": ["192.0.2.21", "192.0.2.10"]}}`: "neither its key",
		`"index": 1, "change": {"actions": ["delete"], "before": {"size": 4}}`:                           "neither its key",
		`"index": 1, "change": {"actions": ["delete"], "before": {"name": "CP1", "peer": "192.0.2.21"}}`: "which is to stay",
		`"index": "cp1", "change": {"actions": ["delete", "create"]}`:                                    "which is to stay",
		`"change": {"actions": ["update"]}`:                                                              "would update it",
		`"type": "talos_machine_secrets", "change": {"actions": ["delete"], "before": {"name": "w2"}}`:   "machine secrets",
	} {
		plan, err := tfplan.Parse(fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [{"address": "vm.node", %s}]}`, resource))
		require.NoError(t, err)

		if findings := plan.Resize(tfplan.Scope{}, staying, leaving).Findings; want == "" {
			assert.Empty(t, findings, resource)
		} else if assert.Len(t, findings, 1, resource) {
			assert.Contains(t, findings[0].Message, want, resource)
			assert.Equal(t, findings[0].Final, len(plan.Resize(tfplan.Scope{Allow: []string{"*"}}, staying, leaving).Findings) > 0, resource)
		}
	}
}

func TestTheNodesOfAnOutput(t *testing.T) {
	for output, want := range map[string]string{
		`"after": {"W1": "192.0.2.20"}`:                          "map[w1:map[address:192.0.2.20]]",
		`"after": [{"name": "w1", "pool": "web"}]`:               "map[w1:map[name:w1 pool:web]]",
		`"after": {}, "after_unknown": {"w1": true}`:             "map[w1:map[]]",
		`"after_unknown": true`:                                  "names must be known",
		`"after": [{}], "after_unknown": [{"name": true}]`:       "needs a name",
		`"before": {"w1": "192.0.2.20"}, "after_unknown": false`: "has no output",
	} {
		plan, err := tfplan.Parse(fmt.Appendf(nil, `{"format_version": "1.2", "planned_values": {}, "output_changes": {"nodes": {%s}}}`, output))
		require.NoError(t, err)

		_, after, err := plan.Nodes("nodes")
		assert.Contains(t, fmt.Sprint(after, err), want, output)
	}
}
