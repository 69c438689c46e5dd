package workload_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/k8s/forecast/workload"
)

func TestOf(t *testing.T) {
	for want, pod := range map[string]*corev1.Pod{
		"Pod web":                        fixture.Pod("web"),
		"Deployment my-web":              fixture.Pod("x", fixture.OwnedBy("apps/v1", "ReplicaSet", "my-web-h1"), fixture.Labelled("pod-template-hash=h1")),
		"ReplicaSet my-web-h1":           fixture.Pod("x", fixture.OwnedBy("apps/v1", "ReplicaSet", "my-web-h1")),
		"StatefulSet.apps.kruise.io db":  fixture.Pod("x", fixture.OwnedBy("apps.kruise.io/v1", "StatefulSet", "db")),
		"Deployment released":            fixture.Pod("x", fixture.Annotated(workload.ReleaseAnnotation, `{"version":1,"hash":"h1","replicaSet":"released-h1"}`)),
		"ReplicationController oldtimer": fixture.Pod("x", fixture.OwnedBy("v1", "ReplicationController", "oldtimer")),
	} {
		workload.Trim(pod)
		assert.Equal(t, want, workload.Of(pod).Kind+" "+workload.Of(pod).Name)
	}
}

func TestNewerRecordOfAMoveIsRefused(t *testing.T) {
	_, err := workload.RestorePatch(fixture.Pod("x", fixture.Annotated(workload.ReleaseAnnotation, `{"version":2}`)))
	assert.Equal(t, cordon.NewerFormat, finding.Reason(err))
}

func TestStarting(t *testing.T) {
	now := time.Now()

	for name, c := range map[string]struct {
		phase   corev1.PodPhase
		age     time.Duration
		waiting string
		probe   *corev1.Probe
		want    bool
	}{
		"a young Pending pod is":                   {phase: corev1.PodPending, waiting: "ContainerCreating", want: true},
		"an old one is not":                        {phase: corev1.PodPending, age: time.Hour},
		"nor is one without its image":             {phase: corev1.PodPending, waiting: "ImagePullBackOff"},
		"nor a running one with nothing to probe":  {phase: corev1.PodRunning},
		"a probed one is":                          {phase: corev1.PodRunning, age: time.Minute, probe: &corev1.Probe{}, want: true},
		"for as long as its probe says that it is": {phase: corev1.PodRunning, age: time.Hour, probe: &corev1.Probe{PeriodSeconds: 60, FailureThreshold: 60}, want: true},
		"unless it crashes":                        {phase: corev1.PodRunning, probe: &corev1.Probe{}, waiting: "CrashLoopBackOff"},
	} {
		t.Run(name, func(t *testing.T) {
			pod := fixture.Pod("web")
			pod.CreationTimestamp, pod.Status.Phase, pod.Spec.Containers[0].StartupProbe = metav1.NewTime(now.Add(-c.age)), c.phase, c.probe

			if c.waiting != "" {
				pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: c.waiting}}}}
			}

			workload.Trim(pod)
			assert.Equal(t, c.want, workload.Starting(pod, now))
		})
	}
}
