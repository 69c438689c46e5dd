package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
)

// StaticPods selects the control plane's pods in kube-system.
var StaticPods = metav1.ListOptions{LabelSelector: "k8s-app in (kube-apiserver,kube-controller-manager,kube-scheduler)"}

// Component is one running part of Kubernetes.
type Component struct {
	// Name is kube-apiserver, kube-controller-manager, kube-scheduler or kubelet.
	Name    string
	Node    string
	Version version.Version
}

// Components reads the running Kubernetes versions from the static pods' images
// and the kubelets. The API server's own answer would hide a half-done upgrade.
func Components(ctx context.Context, client *kube.Client, members []Member) ([]Component, error) {
	pods, err := kube.Call(ctx, func(ctx context.Context) (*corev1.PodList, error) {
		return client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, StaticPods)
	})
	if err != nil {
		return nil, err
	}

	var components []Component

	add := func(name, node, tag string) {
		if release := version.Of(tag); !release.IsZero() {
			components = append(components, Component{Name: name, Node: node, Version: release})
		}
	}

	for _, pod := range pods.Items {
		add(pod.Labels["k8s-app"], pod.Spec.NodeName, version.SplitImage(pod.Spec.Containers[0].Image).Tag)
	}

	for _, member := range members {
		if member.Object != nil {
			add("kubelet", member.Name, member.Object.Status.NodeInfo.KubeletVersion)
		}
	}

	return components, nil
}
