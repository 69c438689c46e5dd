package removal

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/labtest"
)

func TestAReleasedResetAnnotationIsReadWhole(t *testing.T) {
	node := labtest.Released[corev1.Node](t, "0.1.0/node-reset.json")

	intent, err := intentOf(node)
	require.NoError(t, err)

	written, err := json.Marshal(intent)
	require.NoError(t, err)
	require.JSONEq(t, node.Annotations["talos.daytwo.dev/reset"], string(written))
}
