package operators

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// Rook lets one OSD go. It then drops that budget, so that the rest of the same failure domain can follow, and gives
// every other domain a budget that allows nothing until Ceph's placement groups are clean again.
// See pkg/operator/ceph/disruption/clusterdisruption/osd.go in its source.

const (
	osdApp         = "rook-ceph-osd"
	locationPrefix = "topology-location-"
)

func guardsOSDs(budget *policyv1.PodDisruptionBudget) bool {
	return budget.Name == osdApp || strings.HasPrefix(budget.Name, osdApp+"-")
}

func (c Cluster) failureDomainBlocker(budget *policyv1.PodDisruptionBudget, osd *corev1.Pod) *Blocker {
	for _, other := range c.Pods.Select(osd.Namespace, labels.SelectorFromValidatedSet(labels.Set{"app": osdApp})) {
		node := other.Spec.NodeName
		if node == osd.Spec.NodeName || workload.Finished(other) || c.CanMove(other) {
			continue
		}

		if c.Leaving(node) && !mayShareDomain(osd, other) {
			return &Blocker{
				Evidence: fmt.Sprintf("Rook lets one failure domain go at a time, and %s on %s is in another", other.Name, node),
				Remedy:   "Drain the nodes of one failure domain at a time.",
			}
		}

		if budget.Name != osdApp && !c.Leaving(node) && !c.InService(node) && !workload.Ready(other) {
			return &Blocker{
				Evidence: fmt.Sprintf("Rook is guarding this failure domain while %s is down, and that OSD's node is out of service", other.Name),
				Remedy:   "Bring that node back and uncordon it, or remove its OSDs, and let Ceph become clean.",
			}
		}
	}

	return nil
}

// mayShareDomain reports whether two OSDs have a CRUSH bucket in common that could be the failure domain.
func mayShareDomain(a, b *corev1.Pod) bool {
	for key, value := range a.Labels {
		if bucket, found := strings.CutPrefix(key, locationPrefix); found && bucket != "root" && b.Labels[key] == value {
			return true
		}
	}

	return false
}
