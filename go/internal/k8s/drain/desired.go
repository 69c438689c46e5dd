package drain

import (
	"context"
	"time"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

const desiredInterval = 3 * time.Second

// refreshDesired notices a workload that was scaled down or deleted, whose missing pods will never come. It asks only
// while pods are missing and nothing is under way, and a failed request is simply made again later.
func (d *drainer) refreshDesired(ctx context.Context, s *workloadStatus, now time.Time) {
	if s.changing > 0 || s.serving >= s.wanted() || s.desiredAsOf.IsZero() {
		s.desiredAsOf = now
	}

	if now.Sub(s.desiredAsOf) < desiredInterval {
		return
	}

	s.desiredAsOf = now

	ctx, cancel := context.WithTimeout(ctx, desiredInterval)
	defer cancel()

	if replicas, known := d.replicas(ctx, s.Ref); known {
		s.Desired = replicas
	}
}

// replicas lists by name, which needs no permission beyond the forecast's.
func (d *drainer) replicas(ctx context.Context, ref workload.Ref) (int, bool) {
	var stated []*int32

	apps, named := d.client.AppsV1(), kube.Named(ref.Name)

	switch ref.Kind {
	case workload.Deployment:
		list, err := apps.Deployments(ref.Namespace).List(ctx, named)
		if err != nil {
			return 0, false
		}

		for _, item := range list.Items {
			stated = append(stated, item.Spec.Replicas)
		}
	case workload.StatefulSet:
		list, err := apps.StatefulSets(ref.Namespace).List(ctx, named)
		if err != nil {
			return 0, false
		}

		for _, item := range list.Items {
			stated = append(stated, item.Spec.Replicas)
		}
	case workload.ReplicaSet:
		list, err := apps.ReplicaSets(ref.Namespace).List(ctx, named)
		if err != nil {
			return 0, false
		}

		for _, item := range list.Items {
			stated = append(stated, item.Spec.Replicas)
		}
	default:
		return 0, false
	}

	if len(stated) == 0 || stated[0] == nil {
		return 0, true
	}

	return int(*stated[0]), true
}
