package restart

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var cutoff = time.Unix(1000, 0)

// pods are written as kind/owner/name, then any of: new, unready, leaving, tokenless.
func pods(lines ...string) (all []*corev1.Pod) {
	for _, line := range lines {
		words := strings.Fields(line)
		parts := strings.Split(words[0], "/")
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: parts[2], CreationTimestamp: metav1.NewTime(cutoff),
				OwnerReferences: []metav1.OwnerReference{{Kind: parts[0], UID: types.UID(parts[1]), Controller: new(true)}},
			},
			Status: corev1.PodStatus{Phase: corev1.PodRunning},
		}

		if slices.Contains(words, "new") {
			pod.CreationTimestamp.Time = cutoff.Add(time.Second)
		}

		if slices.Contains(words, "leaving") {
			pod.DeletionTimestamp = &pod.CreationTimestamp
		}

		if !slices.Contains(words, "unready") {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}

		if !slices.Contains(words, "tokenless") {
			projected := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{}}}}
			pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{Projected: projected}}}
		}

		all = append(all, pod)
	}

	return all
}

func TestWhichPodsGoNext(t *testing.T) {
	for name, c := range map[string]struct {
		start, now []string
		evict      string
		done       bool
	}{
		"one of each workload":            {start: []string{"ReplicaSet/a/a1", "ReplicaSet/a/a2", "StatefulSet/b/b1"}, evict: "a1 b1"},
		"DaemonSets first":                {start: []string{"ReplicaSet/a/a1", "DaemonSet/z/z1", "DaemonSet/z/z2"}, evict: "z1"},
		"a broken pod costs nothing":      {start: []string{"ReplicaSet/a/a1 unready", "ReplicaSet/a/a2"}, evict: "a1 a2"},
		"jobs and pods without a token":   {start: []string{"Job/j/j1", "ReplicaSet/a/a1 tokenless"}, done: true},
		"a rerun waits for a replacement": {start: []string{"ReplicaSet/a/a2", "ReplicaSet/a/a3 new unready"}},
		"and for one that is yet to come": {start: []string{"StatefulSet/b/b1 leaving", "StatefulSet/b/b2"}},
		"the last replacement is awaited": {start: []string{"ReplicaSet/a/a1"}, now: []string{"ReplicaSet/a/a2 new unready"}},
		"what was broken is not awaited":  {start: []string{"ReplicaSet/a/a1 unready"}, now: []string{"ReplicaSet/a/a2 new unready"}, done: true},
	} {
		if c.now == nil {
			c.now = c.start
		}

		evict, left := NewQueue(pods(c.start...), cutoff).Next(pods(c.now...))

		var names []string
		for _, pod := range evict {
			names = append(names, pod.Name)
		}

		assert.Equal(t, c.evict, strings.Join(names, " "), name)
		assert.Equal(t, c.done, left == 0, name)
	}
}
