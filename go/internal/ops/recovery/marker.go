package recovery

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/maintenance/operation"
)

// The marker tells a rerun that the quorum it finds is the one that it restored.
const (
	markerName   = "daytwo-talos-recovery"
	markerFormat = "1"
	// An API server can take this long to find an etcd that has just started.
	markerTimeout = time.Minute
)

func (r *run) readMarker(ctx context.Context, timeout time.Duration) (*corev1.ConfigMap, error) {
	if r.kube == nil {
		return nil, errors.New("no node issued a kubeconfig")
	}

	ctx, cancel := wait.WithTimeout(ctx, timeout)
	defer cancel()

	return kube.Call(ctx, func(ctx context.Context) (*corev1.ConfigMap, error) {
		return r.kube.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, markerName, metav1.GetOptions{})
	})
}

// kubernetesAnswers gets one object, which no API server answers from its cache.
func (r *run) kubernetesAnswers(ctx context.Context) bool {
	_, err := r.readMarker(ctx, kubeTimeout)

	return err == nil || apierrors.IsNotFound(err)
}

// recorded is the last recovery that was seen to its marker. It is zero if there was none.
type recorded struct {
	sha256 string
	at     time.Time
}

func (r *run) lastRecorded(ctx context.Context) (recorded, error) {
	marker, err := r.readMarker(ctx, markerTimeout)
	if apierrors.IsNotFound(err) {
		return recorded{}, nil
	}

	if err != nil {
		return recorded{}, err
	}

	if marker.Data["format"] != markerFormat {
		return recorded{}, errors.New("the marker is of another release")
	}

	at, _ := time.Parse(time.RFC3339, marker.Data["restored"]) // The digest alone tells a finished recovery.

	return recorded{sha256: marker.Data["sha256"], at: at}, nil
}

// markRestored also drops the operation that was open when the snapshot was taken: the machines have moved on since.
func (r *run) markRestored(ctx context.Context) error {
	if r.kube == nil {
		return errors.New("no node issued a kubeconfig")
	}

	defer r.tracker.Milestone("", "wait for Kubernetes")()

	_, err := operation.Update(ctx, r.kube, func(record *operation.Record) error {
		record.Operation, record.Disruptions = nil, nil

		return nil
	})
	if err != nil {
		return err
	}

	marker := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: markerName},
		Data:       map[string]string{"format": markerFormat, "sha256": r.file.SHA256, "restored": time.Now().UTC().Format(time.RFC3339)},
	}

	configMaps := r.kube.CoreV1().ConfigMaps(metav1.NamespaceSystem)

	_, err = kube.Update(ctx, func(ctx context.Context) (*corev1.ConfigMap, error) {
		stored, err := configMaps.Create(ctx, marker, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return configMaps.Update(ctx, marker, metav1.UpdateOptions{})
		}

		return stored, err
	})

	return err
}
