package kubelet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const configHashKey = "kubernetes.io/config.hash"

// podClock holds when a kubelet first saw a pod in this boot, and first saw it being deleted.
type podClock struct {
	boot          string
	seen, deleted time.Time
	address       string
}

func (f *Fleet) clockOf(pod *corev1.Pod, boot string) podClock {
	f.mu.Lock()
	defer f.mu.Unlock()
	clock := f.clocks[pod.UID]
	if clock.seen.IsZero() || clock.boot != boot {
		// Endpoints refuse loopback addresses. Nothing dials these.
		f.addresses++
		clock = podClock{boot: boot, seen: time.Now(), address: fmt.Sprintf("10.244.%d.%d", f.addresses/250%256, f.addresses%250+1)}
	}
	if pod.DeletionTimestamp != nil && clock.deleted.IsZero() {
		clock.deleted = time.Now()
	}
	f.clocks[pod.UID] = clock
	return clock
}

func (f *Fleet) syncPod(ctx context.Context, name string) error {
	pod := f.Pod(name)
	if pod == nil {
		return nil
	}
	k, _ := f.kubeletOf(pod.Spec.NodeName)
	wanted := pod.DeepCopy()
	switch k.State {
	case Running:
		clock := f.clockOf(pod, k.Info.BootID)
		if pod.DeletionTimestamp != nil {
			return f.stopPod(ctx, name, wanted, clock)
		}
		f.runPod(name, wanted, k, clock)
	case NotReady, Stopped, Unreachable:
		if podReady(pod) {
			setReady(wanted, false)
		}
	default:
	}
	if equality.Semantic.DeepEqual(pod.Status, wanted.Status) {
		return nil
	}
	_, err := f.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, wanted, metav1.UpdateOptions{})
	return err
}

// due says whether a moment has come, and otherwise looks at the pod again when it has.
func (f *Fleet) due(name string, moment time.Time) bool {
	left := time.Until(moment)
	if left > 0 {
		f.queue.AddAfter(key{podKind, name}, left)
	}
	return left <= 0
}

func (f *Fleet) runPod(name string, pod *corev1.Pod, k kubelet, clock podClock) {
	if finished(pod) {
		return
	}
	started := clock.seen.Add(annotatedTime(pod, startTimeKey, f.opts.PodStartTime))
	if isMirror(pod) && pod.Labels["k8s-app"] == "kube-apiserver" && started.Before(k.APIServerBack) {
		started = k.APIServerBack
	}
	if !startedIn(pod, k.Info.BootID) {
		if !f.due(name, started) {
			if podReady(pod) {
				setReady(pod, false)
			}
			return
		}
		startContainers(pod, k, clock.address)
	}
	setReady(pod, pod.Annotations[readyKey] != "false" && (!k.PodsUnready || isMirror(pod)))
	if _, ends := pod.Annotations[runTimeKey]; ends && f.due(name, started.Add(annotatedTime(pod, runTimeKey, 0))) {
		code, _ := strconv.ParseInt(pod.Annotations[exitCodeKey], 10, 32) // success unless it says otherwise
		finish(pod, int32(code))
	}
}

func (f *Fleet) stopPod(ctx context.Context, name string, pod *corev1.Pod, clock podClock) (err error) {
	grace := time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second
	if !finished(pod) && !f.due(name, clock.deleted.Add(min(grace, annotatedTime(pod, stopTimeKey, f.opts.PodStopTime)))) {
		return nil
	}
	pods := f.client.CoreV1().Pods(pod.Namespace)
	// Only a pod that outlives its containers shows their end to anyone.
	if len(pod.Finalizers) > 0 && !finished(pod) {
		finish(pod, 143)
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	if err != nil || grace == 0 {
		return err
	}
	return f.remove(ctx, pod)
}

func (f *Fleet) remove(ctx context.Context, pod *corev1.Pod) error {
	return f.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
	})
}

// syncMirrors keeps a mirror pod for each static pod, and replaces one whose definition has changed.
func (f *Fleet) syncMirrors(ctx context.Context, node *corev1.Node, staticPods []*corev1.Pod) error {
	for _, static := range staticPods {
		var err error
		switch mirror := f.Pod(static.Namespace + "/" + static.Name); {
		case mirror == nil:
			mirror = static.DeepCopy()
			mirror.OwnerReferences = ownedBy(node)
			_, err = f.client.CoreV1().Pods(mirror.Namespace).Create(ctx, mirror, metav1.CreateOptions{})
		case mirror.Annotations[configHashKey] != static.Annotations[configHashKey]:
			err = f.remove(ctx, mirror)
		}
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}

// Mirror marks a static pod as its mirror shows it. The hash identifies its definition.
func Mirror(pod *corev1.Pod, hash string, works bool) {
	pod.Annotations["kubernetes.io/config.source"] = "file"
	pod.Annotations[configHashKey], pod.Annotations[corev1.MirrorPodAnnotationKey] = hash, hash
	if !works {
		pod.Annotations[readyKey] = "false"
	}
}

// Serving says whether mirror shows the present definition of a static pod, Ready in this boot.
func Serving(static, mirror *corev1.Pod, boot string) bool {
	return mirror != nil && mirror.Annotations[configHashKey] == static.Annotations[configHashKey] && startedIn(mirror, boot) && podReady(mirror)
}

func annotatedTime(pod *corev1.Pod, annotation string, otherwise time.Duration) time.Duration {
	if duration, err := time.ParseDuration(pod.Annotations[annotation]); err == nil {
		return duration
	}
	return otherwise
}

func isMirror(pod *corev1.Pod) bool { return pod.Annotations[corev1.MirrorPodAnnotationKey] != "" }

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func podReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
