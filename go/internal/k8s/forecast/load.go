package forecast

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/operators"
)

// Reads lists what Load requests first, for kube.Client.ReadAhead.
func Reads() []string {
	uris := []string{kube.NodesURI, "/api/v1/namespaces/" + metav1.NamespaceSystem + "/configmaps/" + autoscalerStatus}

	for _, path := range []string{
		"/api/v1/pods", "/apis/policy/v1/poddisruptionbudgets", "/apis/apps/v1/deployments", "/apis/apps/v1/replicasets", "/apis/apps/v1/statefulsets",
		"/apis/apps/v1/daemonsets", "/apis/batch/v1/jobs", "/api/v1/persistentvolumeclaims", "/api/v1/persistentvolumes",
	} {
		uris = append(uris, kube.PageURI(path, metav1.ListOptions{}))
	}

	return uris
}

// Load reads a snapshot. Only nodes and pods must be readable; any other refusal narrows the forecast.
// It uses up what was read ahead, so that the next snapshot is a new one.
func Load(ctx context.Context, client *kube.Client) (*Snapshot, error) {
	defer client.Forget()

	var o Objects

	core, apps := client.CoreV1(), client.AppsV1()
	l := newLoader(ctx, &o)

	l.require("list nodes", func(ctx context.Context) error {
		nodes, err := client.Nodes(ctx)

		for i := range nodes {
			TrimNode(&nodes[i])
			o.Nodes = append(o.Nodes, &nodes[i])
		}

		return err
	})
	l.require("list pods", into(&o.Pods, core.Pods("").List, trimPod))
	l.try("list poddisruptionbudgets", into(&o.Budgets, client.PolicyV1().PodDisruptionBudgets("").List, trim))
	l.try("list deployments", into(&o.Deployments, apps.Deployments("").List, trimDeployment))
	l.try("list replicasets", into(&o.ReplicaSets, apps.ReplicaSets("").List, trimReplicaSet))
	l.try("list statefulsets", into(&o.StatefulSets, apps.StatefulSets("").List, trim))
	l.try(listDaemonSets, into(&o.DaemonSets, apps.DaemonSets("").List, trimDaemonSet))
	l.try("list jobs", into(&o.Jobs, client.BatchV1().Jobs("").List, trimJob))
	l.try("list persistentvolumeclaims", into(&o.Claims, core.PersistentVolumeClaims("").List, trim))
	l.try(listVolumes, into(&o.Volumes, core.PersistentVolumes().List, trim))
	l.try("get configmap kube-system/"+autoscalerStatus, func(ctx context.Context) error {
		return kube.Retry(ctx, func(ctx context.Context) error {
			_, err := core.ConfigMaps(metav1.NamespaceSystem).Get(ctx, autoscalerStatus, metav1.GetOptions{})
			o.Autoscaled = err == nil

			return err
		})
	})

	if err := l.wait(); err != nil {
		return nil, err
	}

	if err := loadAsNeeded(ctx, client, &o); err != nil {
		return nil, err
	}

	o.Now = time.Now()

	return New(o), nil
}

const (
	autoscalerStatus = "cluster-autoscaler-status"

	listDaemonSets = "list daemonsets"
	listVolumes    = "list persistentvolumes"
)

// loadAsNeeded reads what only some clusters call for.
func loadAsNeeded(ctx context.Context, client *kube.Client, o *Objects) error {
	l := newLoader(ctx, o)

	if slices.ContainsFunc(o.Pods, selectsNamespaces) {
		l.try("list namespaces", into(&o.Namespaces, client.CoreV1().Namespaces().List, trim))
	}

	if err := l.wait(); err != nil || !slices.ContainsFunc(o.Pods, operators.IsInstanceManager) && !slices.ContainsFunc(o.Volumes, isLonghornVolume) {
		return err
	}

	return loadLonghorn(ctx, client, o)
}

func selectsNamespaces(pod *corev1.Pod) bool {
	var terms []corev1.PodAffinityTerm

	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		terms = append(terms, a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}

	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		terms = append(terms, a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}

	return slices.ContainsFunc(terms, func(t corev1.PodAffinityTerm) bool { return t.NamespaceSelector != nil })
}
