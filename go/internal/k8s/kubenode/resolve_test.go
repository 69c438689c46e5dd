package kubenode_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/k8s/kubenode"
)

func addressed(name string, addresses ...string) (node corev1.Node) {
	node.Name = name
	for _, address := range addresses {
		node.Status.Addresses = append(node.Status.Addresses, corev1.NodeAddress{Address: address})
	}

	return node
}

func TestEveryFormOfANodeResolvesAlikeInAListAndAlone(t *testing.T) {
	client := (&cluster{nodes: []corev1.Node{
		addressed("w1", "192.0.2.1", "2001:db8::1", "w1"), addressed("w2", "192.0.2.2"), addressed("stale", "192.0.2.2"),
	}}).client()

	for _, given := range []string{"w1", "W1", "192.0.2.1", "192.0.2.1:50000", "::ffff:192.0.2.1", "2001:db8:0::1", "[2001:db8::1]", "[2001:db8::1]:50000"} {
		names, err := kubenode.Names(t.Context(), client, []string{given})
		require.NoError(t, err, given)

		name, err := kubenode.Resolve(t.Context(), client, given, false)
		require.NoError(t, err, given)
		assert.Equal(t, []string{"w1", "w1"}, append(names, name), given)
	}

	for given, says := range map[string]string{"192.0.2.2": "all have the address", "192.0.2.3": `no node "192.0.2.3"`} {
		_, err := kubenode.Names(t.Context(), client, []string{given})
		require.ErrorContains(t, err, says)
	}
}
