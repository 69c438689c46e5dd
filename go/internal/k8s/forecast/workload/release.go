package workload

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
)

const (
	// ReleaseAnnotation marks a pod that was taken from its ReplicaSet, so that a second copy starts beside it.
	ReleaseAnnotation = "talos.daytwo.dev/surge"

	releaseVersion = 1
	hashLabel      = appsv1.DefaultDeploymentUniqueLabelKey
)

// release holds all that a later run needs to finish or undo the move.
type release struct {
	Version    int    `json:"version"`
	Hash       string `json:"hash"`
	ReplicaSet string `json:"replicaSet"`
}

// Released reports whether the pod is in the middle of a surge move.
func Released(pod *corev1.Pod) bool {
	_, marked := pod.Annotations[ReleaseAnnotation]

	return marked
}

// ReleasePatch is the merge patch that takes a Deployment's pod from its ReplicaSet and records how to give it back.
func ReleasePatch(pod *corev1.Pod) []byte {
	record, _ := json.Marshal(release{Version: releaseVersion, Hash: pod.Labels[hashLabel], ReplicaSet: Controller(pod).Name})

	return metadataPatch(pod, nil, string(record))
}

// RestorePatch is the merge patch that undoes ReleasePatch.
func RestorePatch(pod *corev1.Pod) ([]byte, error) {
	record, err := releaseOf(pod)
	if err != nil {
		return nil, err
	}

	return metadataPatch(pod, record.Hash, nil), nil
}

// ReleaseErr is non-nil if the pod's record of a move cannot be used.
func ReleaseErr(pod *corev1.Pod) error {
	if !Released(pod) {
		return nil
	}

	_, err := releaseOf(pod)

	return err
}

func releaseOf(pod *corev1.Pod) (release, error) {
	var record release

	err := json.Unmarshal([]byte(pod.Annotations[ReleaseAnnotation]), &record)

	switch {
	case record.Version > releaseVersion:
		return record, finding.Failf(cordon.NewerFormat, "the annotation %s of pod %s has format %d, and this release knows format %d: upgrade the collection",
			ReleaseAnnotation, Name(pod), record.Version, releaseVersion)
	case err != nil || record.Hash == "" || record.ReplicaSet == "":
		return record, fmt.Errorf("the annotation %s of pod %s is damaged: delete the pod", ReleaseAnnotation, Name(pod))
	default:
		return record, nil
	}
}

// metadataPatch names the UID, so that it cannot strike another pod of the same name.
func metadataPatch(pod *corev1.Pod, hash, record any) []byte {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{
		"uid":         pod.UID,
		"labels":      map[string]any{hashLabel: hash},
		"annotations": map[string]any{ReleaseAnnotation: record},
	}})

	return patch
}

// reattach makes a released pod read as its Deployment's again, in memory only.
func reattach(pod *corev1.Pod) {
	record, err := releaseOf(pod)
	if err != nil {
		return
	}

	metav1.SetMetaDataLabel(&pod.ObjectMeta, hashLabel, record.Hash)
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: ReplicaSet, Name: record.ReplicaSet, Controller: new(true)}}
}
