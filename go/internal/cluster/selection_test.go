package cluster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/cluster"
)

func TestSelection(t *testing.T) {
	member := func(name, address, pool string) cluster.Member {
		return cluster.Member{Name: name, Address: address, Object: &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"pool": pool}}}}
	}
	all := []cluster.Member{member("w1", "192.0.2.1", "web"), member("w2", "192.0.2.2", "web"), member("w3", "192.0.2.3", "gpu")}

	for want, selection := range map[string]cluster.Selection{
		"^w1 w2 w3$":           {},
		"^w1 w2$":              {Selector: "pool=web"},
		"^w3$":                 {SkipSelector: "pool in (web)"},
		"^w2$":                 {Skip: []string{"192.0.2.1:50000", "w3"}},
		`skip: "w4" is not`:    {Skip: []string{"w4"}},
		"^selector: ":          {Selector: "pool in"},
		"leave none of w1, w2": {Selector: "pool=db"},
	} {
		kept, err := selection.Apply(all, all)
		if err != nil {
			assert.Regexp(t, want, err.Error())
		} else {
			assert.Regexp(t, want, strings.Join(cluster.Names(kept), " "))
		}
	}
}

func TestSameMachine(t *testing.T) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "cp1"}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{BootID: "boot", SystemUUID: "ab"}}}
	named := cluster.Member{Name: "cp1"}

	assert.True(t, cluster.SameMachine(cluster.Node{BootID: "boot", MachineID: "ba"}, node), "firmware and kernel may order a UUID's bytes differently")
	assert.True(t, cluster.SameMachine(cluster.Node{BootID: "later", MachineID: "AB"}, node))
	assert.False(t, cluster.SameMachine(cluster.Node{Member: named, BootID: "other", MachineID: "cd"}, node), "two clusters may both have a cp1")
	assert.True(t, cluster.SameMachine(cluster.Node{Member: named}, node))
}

func TestASkipSelectorThatMatchesNoNodeIsAWarning(t *testing.T) {
	all := []cluster.Member{{Name: "w1"}}

	warnings := cluster.Selection{SkipSelector: "tier=databse"}.Warnings(all)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, `"tier=databse"`)

	assert.Empty(t, cluster.Selection{SkipSelector: "!tier"}.Warnings(all))
	assert.Empty(t, cluster.Selection{}.Warnings(all))
}
