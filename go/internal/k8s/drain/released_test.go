package drain

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/labtest"
)

func TestAReleasedNoteIsReadWhole(t *testing.T) {
	node := labtest.Released[corev1.Node](t, "0.1.0/node-cordoned.json")

	n, err := readNote(node)
	require.NoError(t, err)
	require.Len(t, n.Workloads, 2)
	require.True(t, n.isOn(node))
}
