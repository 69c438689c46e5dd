package operators

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/k8s/forecast/workload"
)

// CloudNativePG guards each primary with a budget that allows nothing. When the primary's node is cordoned, it
// promotes a Ready standby on a schedulable node, and the old primary drops out of that budget. It never moves a standby,
// and does not switch over while one runs and is not Ready.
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
	labeled := c.Pods.Select(primary.Namespace, labels.SelectorFromValidatedSet(labels.Set{postgresClusterLabel: cluster}))

	// The cluster's jobs and poolers carry its label too.
	standbys := slices.DeleteFunc(slices.Clone(labeled), func(pod *corev1.Pod) bool {
		return pod == primary || workload.Finished(pod) || workload.Of(pod).Kind != workload.Of(primary).Kind
	})
	if len(standbys) == 0 {
		return &Blocker{
			Evidence: fmt.Sprintf("the CloudNativePG cluster %q has one instance, so there is no standby to switch over to", cluster),
			Remedy:   "Raise spec.instances to 2 or more, or allow the downtime with spec.enablePDB: false or a nodeMaintenanceWindow.",
		}
	}

	var (
		unfit              []string
		promotable, vetoed bool
	)

	for _, pod := range standbys {
		node := pod.Spec.NodeName

		// The operator makes a standby that is being deleted anew.
		recreated := pod.DeletionTimestamp != nil || c.Leaving(node) && c.ExpectedReady(pod)
		up := recreated && c.CanMove(pod) || !recreated && c.ExpectedReady(pod)

		if up && (recreated || node == "" || c.InService(node)) {
			promotable = true

			continue
		}

		unfit = append(unfit, c.describe(pod))

		// The old primary joins the standbys, whose budget lets none go while another is down.
		vetoed = vetoed || !up && (c.Guarded(pod) || !recreated && !c.Leaving(node) && pod.Status.Phase == corev1.PodRunning)
	}

	if promotable && !vetoed {
		return nil
	}

	return &Blocker{
		Evidence: fmt.Sprintf("the CloudNativePG cluster %q cannot give up its primary while the standby %s", cluster, strings.Join(unfit, ", and ")),
		Remedy:   "Get that standby Ready on a node that is not cordoned, or drain fewer nodes at once.",
	}
}
