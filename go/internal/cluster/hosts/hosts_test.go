package hosts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/hosts"
)

var members = []cluster.Member{{Name: "cp1", Address: "192.0.2.10"}, {Name: "w1", Address: "192.0.2.21"}, {Name: "w2", Address: "192.0.2.22"}}

func in(place hosts.Place, name string, kind hosts.Kind) hosts.Host {
	return hosts.Host{Name: name, Kind: kind, Place: place}
}

func TestWhatHostsStandFor(t *testing.T) {
	const whole = "true [] []"

	localhost := in(hosts.Batch, "localhost", hosts.Controller)

	for name, c := range map[string]struct {
		hosts []hosts.Host
		want  string
	}{
		"localhost is the cluster":                {[]hosts.Host{localhost}, whole},
		"also with nodes in the inventory":        {[]hosts.Host{localhost, in(hosts.Inventory, "w1", hosts.Node)}, whole},
		"but not beside nodes":                    {[]hosts.Host{localhost, in(hosts.Batch, "w1", "")}, "false [w1] []"},
		"nor in a batch of its own between them":  {[]hosts.Host{localhost, in(hosts.Play, "w1", "")}, "false [] []"},
		"a host that is no member is the cluster": {[]hosts.Host{in(hosts.Batch, "prod", ""), in(hosts.Inventory, "staging", "")}, whole},
		"unless its group has members":            {[]hosts.Host{in(hosts.Batch, "w9", ""), in(hosts.Inventory, "w1", "")}, "false [] [w9]"},
		"or it is said to be a node":              {[]hosts.Host{in(hosts.Batch, "w9", hosts.Node)}, "false [] [w9]"},
		"a cluster's host may have a node's name": {[]hosts.Host{in(hosts.Batch, "cp1", hosts.Cluster)}, whole},
		"an alias is found by its address":        {[]hosts.Host{{Name: "gpu", Address: "192.0.2.22", Place: hosts.Batch}}, "false [w2] []"},
		"a node's name outranks a reused address": {[]hosts.Host{{Name: "w9", Node: "w9", Address: "192.0.2.22", Kind: hosts.Node, Place: hosts.Batch}}, "false [] [w9]"},
	} {
		match, err := hosts.Resolve(c.hosts, members)

		require.NoError(t, err, name)
		assert.Equal(t, c.want, fmt.Sprint(match.WholeCluster, hosts.Names(match.Nodes), hosts.Names(match.Strays)), name)
	}
}

func TestTwoHostsOfOneNodeAreRefused(t *testing.T) {
	_, err := hosts.Resolve([]hosts.Host{in(hosts.Batch, "w1", ""), in(hosts.Batch, "192.0.2.21", "")}, members)

	assert.ErrorContains(t, err, "both stand for the node w1")
}

func TestNamedNodesAreLeftToTheirOwnBatch(t *testing.T) {
	all := []hosts.Host{in(hosts.Batch, "w1", hosts.Node), in(hosts.Play, "w2", hosts.Node), in(hosts.Inventory, "cp1", hosts.Node)}

	kept, err := hosts.Narrow([]string{"w1", "w2", "gone"}, all)
	require.NoError(t, err)
	assert.Equal(t, []string{"w1", "gone"}, kept)

	_, err = hosts.Narrow([]string{"cp1"}, all)
	assert.ErrorContains(t, err, "cp1 is not among the play's hosts")
}
