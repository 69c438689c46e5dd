package cluster

import (
	"context"
	"path"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/talos"
)

// StaticPodsOf stands in for the mirror pods that a node without a Node lacks, with what its kubelet tells Talos.
func (c *Cluster) StaticPodsOf(ctx context.Context, member Member) ([]corev1.Pod, error) {
	statuses, err := talos.List[*k8s.StaticPodStatus](ctx, c.Talos.Node(member.Address))
	if err != nil {
		return nil, err
	}

	var pods []corev1.Pod

	for _, status := range statuses {
		name := path.Base(status.Metadata().ID())
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Namespace: path.Dir(status.Metadata().ID()), Name: name, Labels: map[string]string{"k8s-app": strings.TrimSuffix(name, "-"+member.Name)},
		}}

		text, err := yaml.Marshal(status.TypedSpec().PodStatus)
		if err == nil {
			err = yaml.Unmarshal(text, &pod.Status)
		}

		if err != nil {
			return nil, err
		}

		if len(pod.Status.ContainerStatuses) > 0 {
			pod.Spec = corev1.PodSpec{NodeName: member.Name, Containers: []corev1.Container{{Image: pod.Status.ContainerStatuses[0].Image}}}
			pods = append(pods, pod)
		}
	}

	return pods, nil
}

// KubeletOf stands in for a Node's status, with the kubelet that Talos runs and its health check.
func (c *Cluster) KubeletOf(ctx context.Context, member Member) (running version.Version, healthy bool, err error) {
	api := c.Talos.Node(member.Address)

	spec, found, err := talos.Get[*k8s.KubeletSpec](ctx, api, k8s.KubeletID)
	if !found {
		return running, false, err
	}

	services, err := Services(ctx, api)

	for _, service := range services {
		healthy = healthy || service.Name == "kubelet" && service.Healthy
	}

	return version.OfImage(spec.TypedSpec().Image), healthy, err
}
