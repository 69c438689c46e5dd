package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/fake"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/labtest"
)

func TestAReleasedMarkerIsReadWhole(t *testing.T) {
	marker := labtest.Released[corev1.ConfigMap](t, "0.1.0/recovery-marker.json")

	last, err := (&run{kube: &kube.Client{Interface: fake.NewClientset(marker)}}).lastRecorded(t.Context())
	require.NoError(t, err)
	require.Equal(t, marker.Data["sha256"], last.sha256)
	require.Equal(t, marker.Data["restored"], last.at.Format(time.RFC3339))
}
