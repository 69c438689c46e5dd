package kubenode_test

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"daytwo.talos/internal/client/kube"
)

// A cluster serves Nodes and Leases from memory.
type cluster struct {
	kubernetes.Interface

	nodes []corev1.Node
	// leases answers each list of Leases, and leaseEvents feeds their watch until a nil event breaks it.
	leases      func() []coordinationv1.Lease
	leaseEvents chan *coordinationv1.Lease
}

func (c *cluster) client() *kube.Client { return &kube.Client{Interface: c} }

type (
	coreAPI struct {
		coreclient.CoreV1Interface

		cluster *cluster
	}
	nodeAPI struct {
		coreclient.NodeInterface

		cluster *cluster
	}
	coordinationAPI struct {
		coordinationclient.CoordinationV1Interface

		cluster *cluster
	}
	leaseAPI struct {
		coordinationclient.LeaseInterface

		cluster *cluster
	}
)

func (c *cluster) CoreV1() coreclient.CoreV1Interface { return coreAPI{cluster: c} }

func (c *cluster) CoordinationV1() coordinationclient.CoordinationV1Interface {
	return coordinationAPI{cluster: c}
}

func (a coreAPI) Nodes() coreclient.NodeInterface { return nodeAPI{cluster: a.cluster} }

func (a coordinationAPI) Leases(string) coordinationclient.LeaseInterface {
	return leaseAPI{cluster: a.cluster}
}

var listed = metav1.ListMeta{ResourceVersion: "1"}

func (a nodeAPI) List(context.Context, metav1.ListOptions) (*corev1.NodeList, error) {
	return &corev1.NodeList{ListMeta: listed, Items: a.cluster.nodes}, nil
}

func (nodeAPI) Watch(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
	return relay(ctx, nil), nil
}

func (a leaseAPI) List(context.Context, metav1.ListOptions) (*coordinationv1.LeaseList, error) {
	return &coordinationv1.LeaseList{ListMeta: listed, Items: a.cluster.leases()}, nil
}

func (a leaseAPI) Watch(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
	return relay(ctx, a.cluster.leaseEvents), nil
}

func relay(ctx context.Context, events <-chan *coordinationv1.Lease) watch.Interface {
	watcher := watch.NewRaceFreeFake()

	go func() {
		defer watcher.Stop()

		for {
			select {
			case <-ctx.Done():
				return
			case lease := <-events:
				if lease == nil {
					return
				}

				watcher.Modify(lease)
			}
		}
	}()

	return watcher
}
