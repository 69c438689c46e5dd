package replacement

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/labtest"
)

func TestAReleasedReplacedAnnotationIsRead(t *testing.T) {
	node := labtest.Released[corev1.Node](t, "0.1.0/node-replaced.json")

	require.Equal(t, "2026-12-26T08:53:42Z", replacedAt(node).Format(time.RFC3339))
}
