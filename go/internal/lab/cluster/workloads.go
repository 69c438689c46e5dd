package cluster

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/lab/manifest"
)

// settleTime is how long `up` waits for workloads that have stopped making progress. A scenario may hold broken ones.
const settleTime = 8 * time.Second

func (l *lab) wantManifests(manifests map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.bootstrap, manifests)
}

func (l *lab) manifestsToCreate() map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	missing := maps.Clone(l.bootstrap)
	maps.DeleteFunc(missing, func(id, text string) bool { return l.created[id] == text })
	return missing
}

// createManifests tries each manifest once, so that a broken one holds up no other.
func (l *lab) createManifests(ctx context.Context) {
	missing := l.manifestsToCreate()
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		objects, err := manifest.Parse(missing[id])
		if err == nil {
			err = l.manifests.CreateMissing(ctx, objects)
		}
		if err != nil {
			log.Printf("manifest %s: %v", id, err)
		}
		// Talos tries again when the API server is back.
		if _, unanswered := errors.AsType[*url.Error](err); unanswered || apierrors.IsForbidden(err) || apierrors.IsServiceUnavailable(err) {
			continue
		}
		l.mu.Lock()
		l.created[id] = missing[id]
		l.mu.Unlock()
	}
}

// populate waits for the nodes, and then puts the scenario's workloads on them.
func (l *lab) populate() error {
	if l.plan.Blank {
		return nil
	}
	if err := l.await(l.ctx, l.unschedulable); err != nil {
		return err
	}
	objects, err := manifest.Parse(l.plan.Manifests)
	if err == nil {
		err = l.manifests.Apply(l.ctx, append([]*unstructured.Unstructured{manifest.DefaultAccount(metav1.NamespaceDefault)}, objects...))
	}
	if err != nil {
		return fmt.Errorf("workloads: %w", err)
	}
	var last []string
	progressed := time.Now()
	return l.await(l.ctx, func(ctx context.Context) []string {
		starting, started := l.startingWorkloads(ctx)
		if !started || !slices.Equal(starting, last) {
			last, progressed = starting, time.Now()
		}
		if time.Since(progressed) > settleTime+l.plan.PodStartTime.Duration {
			log.Printf("workloads that did not become ready: %v", starting)
			return nil
		}
		return starting
	})
}

func (l *lab) unschedulable(context.Context) []string {
	reasons := l.world.Unready()
	for _, machine := range l.plan.Machines {
		node := l.kubelets.Node(machine.Name)
		if node != nil && slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }) {
			reasons = append(reasons, machine.Name+": tainted as not ready")
		}
	}
	return append(reasons, slices.Collect(maps.Keys(l.manifestsToCreate()))...)
}

// startingWorkloads lists those that lack ready pods. started is false until the controllers have seen them all.
func (l *lab) startingWorkloads(ctx context.Context) (starting []string, started bool) {
	apps, all := l.controlPlane.Client.AppsV1(), metav1.ListOptions{}
	deployments, deploymentsErr := apps.Deployments("").List(ctx, all)
	statefulSets, statefulSetsErr := apps.StatefulSets("").List(ctx, all)
	daemonSets, daemonSetsErr := apps.DaemonSets("").List(ctx, all)
	if deploymentsErr != nil || statefulSetsErr != nil || daemonSetsErr != nil {
		return []string{"the API server does not answer"}, false
	}
	started = true
	check := func(meta metav1.ObjectMeta, observed int64, ready, wanted int32) {
		if started = started && observed > 0; observed == 0 || ready < wanted {
			starting = append(starting, fmt.Sprintf("%s/%s has %d of %d pods", meta.Namespace, meta.Name, ready, wanted))
		}
	}
	for _, d := range deployments.Items {
		check(d.ObjectMeta, d.Status.ObservedGeneration, d.Status.ReadyReplicas, *d.Spec.Replicas)
	}
	for _, s := range statefulSets.Items {
		check(s.ObjectMeta, s.Status.ObservedGeneration, s.Status.ReadyReplicas, *s.Spec.Replicas)
	}
	for _, d := range daemonSets.Items {
		check(d.ObjectMeta, d.Status.ObservedGeneration, d.Status.NumberReady, d.Status.DesiredNumberScheduled)
	}
	slices.Sort(starting)
	return starting, started
}
