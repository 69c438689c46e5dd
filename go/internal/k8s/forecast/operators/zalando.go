package operators

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Zalando's Postgres operator gives each primary a budget that allows nothing and that by default has no owner. After
// a cordon it switches over to a replica, unless the node has its node_readiness_label.
// See generatePrimaryPodDisruptionBudget, pkg/controller/node.go and MigrateMasterPod in its source.

const zalandoOperator = "postgres-operator"

func guardsSpiloPrimary(budget *policyv1.PodDisruptionBudget) bool {
	return selected(budget)["spilo-role"] == "master"
}

// ManagerAmong is Manager for a cluster with these pods. It also knows the budgets that show no sign of their operator,
// and that nothing opens where it does not run.
func ManagerAmong(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) string {
	if guardsSpiloPrimary(budget) && slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		return workload.Live(pod) && (pod.Labels["app.kubernetes.io/name"] == zalandoOperator || pod.Labels["name"] == zalandoOperator)
	}) {
		return "Zalando's Postgres operator"
	}

	return Manager(budget)
}

// The operator itself moves a replica off a cordoned node, and restarts a lone primary elsewhere.
func (c Cluster) spiloBlocker(primary *corev1.Pod) *Blocker {
	var broken []string

	for _, pod := range c.Siblings(primary) {
		if c.ExpectedReady(pod) {
			return nil
		}

		broken = append(broken, c.describe(pod))
	}

	if len(broken) == 0 {
		return nil
	}

	return &Blocker{
		Evidence: fmt.Sprintf("the primary %s has no replica to switch over to: %s", primary.Name, finding.Names(broken)),
		Remedy:   "Get a replica Ready first.",
	}
}
