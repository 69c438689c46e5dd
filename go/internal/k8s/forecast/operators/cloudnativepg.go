package operators

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// CloudNativePG guards each primary with a budget that allows nothing. When the primary's node is cordoned, it
// promotes a standby on a schedulable node, and the old primary drops out of that budget.
// See pkg/specs/poddisruptionbudget.go and internal/controller/replicas.go in its source.

const postgresClusterLabel = "cnpg.io/cluster"

func postgresCluster(budget *policyv1.PodDisruptionBudget) string {
	return selected(budget)[postgresClusterLabel]
}

func guardsPrimary(budget *policyv1.PodDisruptionBudget) bool {
	match := selected(budget)

	// Older releases call the label "role".
	return postgresCluster(budget) != "" && (match["cnpg.io/instanceRole"] == "primary" || match["role"] == "primary")
}

func (c Cluster) switchoverBlocker(budget *policyv1.PodDisruptionBudget, primary *corev1.Pod) *Blocker {
	cluster := postgresCluster(budget)

	var (
		unfit        []string
		fit, guarded bool
	)

	for _, pod := range c.Pods.Select(primary.Namespace, labels.SelectorFromValidatedSet(labels.Set{postgresClusterLabel: cluster})) {
		// The cluster's jobs and poolers carry its label too.
		if pod == primary || workload.Finished(pod) || workload.Of(pod).Kind != workload.Of(primary).Kind {
			continue
		}

		if c.InService(pod.Spec.NodeName) || c.CanMove(pod) {
			fit = true
		} else {
			unfit, guarded = append(unfit, pod.Name), guarded || c.Guarded(pod)
		}
	}

	// The old primary joins the standbys, whose budget spares only one.
	if fit && !guarded {
		return nil
	}

	if len(unfit) == 0 {
		return &Blocker{
			Evidence: fmt.Sprintf("the CloudNativePG cluster %q has one instance, so there is no standby to switch over to", cluster),
			Remedy:   "Raise spec.instances to 2 or more, or allow the downtime with spec.enablePDB: false or a nodeMaintenanceWindow.",
		}
	}

	return &Blocker{
		Evidence: fmt.Sprintf("the CloudNativePG cluster %q cannot spare its primary while the standby %s has no node that stays in service",
			cluster, finding.Names(unfit)),
		Remedy: "Bring that standby's node back into service, or drain fewer nodes at once.",
	}
}
