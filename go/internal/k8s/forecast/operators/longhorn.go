package operators

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
)

// Longhorn guards each node's instance manager with a budget, and deletes it after the cordon once the setting
// node-drain-policy is met. See canDeleteInstanceManagerPDB in longhorn-manager's instance_manager_controller.go.

const (
	componentLabel = "longhorn.io/component"

	blockIfLast    = "block-if-contains-last-replica"
	allowIfStopped = "allow-if-replica-is-stopped"
	alwaysAllow    = "always-allow"
)

// Longhorn is what a drain needs to know of Longhorn's own objects.
type Longhorn struct {
	policy string
	// holders lists, by volume, the nodes with a healthy replica.
	holders map[string][]string
	// volumes lists, by node, the volumes with a replica there. One that failed with its node can be salvaged.
	volumes  map[string][]string
	attached map[string]string
}

// ReadLonghorn digests the objects of the kinds Setting, Replica and Volume.
func ReadLonghorn(objects []*unstructured.Unstructured) Longhorn {
	l := Longhorn{policy: blockIfLast, holders: map[string][]string{}, volumes: map[string][]string{}, attached: map[string]string{}}

	for _, object := range objects {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(object.Object, path...)

			return value
		}

		switch kind := object.GetKind(); {
		case kind == "Setting" && object.GetName() == "node-drain-policy":
			l.policy = cmp.Or(text("value"), l.policy)
		case kind == "Volume":
			l.attached[object.GetName()] = text("status", "currentNodeID")
		case kind == "Replica" && text("spec", "healthyAt") != "":
			volume, node := text("spec", "volumeName"), text("spec", "nodeID")
			l.volumes[node] = append(l.volumes[node], volume)

			if text("spec", "failedAt") == "" {
				l.holders[volume] = append(l.holders[volume], node)
			}
		}
	}

	return l
}

// IsInstanceManager reports whether the pod runs Longhorn's engines and replicas for its node. It is never moved.
func IsInstanceManager(pod *corev1.Pod) bool { return pod.Labels[componentLabel] == "instance-manager" }

// PartOfLonghorn reports whether Longhorn made the pod for its own work.
func PartOfLonghorn(pod *corev1.Pod) bool { return pod.Labels[componentLabel] != "" }

// rebuilds reports whether the policy has Longhorn copy a cordoned node's replicas elsewhere.
func (l Longhorn) rebuilds() bool {
	return !slices.Contains([]string{blockIfLast, allowIfStopped, alwaysAllow}, l.policy)
}

func guardsInstanceManager(budget *policyv1.PodDisruptionBudget) bool {
	return selected(budget)[componentLabel] == "instance-manager"
}

// LastReplicaVolumes lists the volumes whose last usable replica is on the node and will not be moved off it by Longhorn.
func (c Cluster) LastReplicaVolumes(node string) []string {
	stranded := slices.DeleteFunc(slices.Clone(c.Longhorn.volumes[node]), func(volume string) bool {
		holders := c.Longhorn.holders[volume]

		return slices.ContainsFunc(holders, c.InService) || c.Longhorn.rebuilds() && c.Awaited(node) && slices.Contains(holders, node)
	})
	slices.Sort(stranded)

	return slices.Compact(stranded)
}

func (c Cluster) lastReplicaBlocker(manager *corev1.Pod) *Blocker {
	const addReplica = "Give the volume a replica on another node"

	volumes, policy := c.LastReplicaVolumes(manager.Spec.NodeName), c.Longhorn.policy
	remedy := addReplica + ", or set node-drain-policy to " + allowIfStopped + " or block-for-eviction-if-contains-last-replica."

	switch {
	case policy == alwaysAllow || c.Longhorn.rebuilds():
		return nil
	case policy == allowIfStopped:
		// The drain stops a replica only by evicting the pod that uses it. A failed one is stopped already.
		volumes = slices.DeleteFunc(volumes, func(volume string) bool {
			user := c.Longhorn.attached[volume]

			return user == "" || c.Leaving(user) || !slices.Contains(c.Longhorn.holders[volume], manager.Spec.NodeName)
		})
		remedy = addReplica + ", or stop the workload that keeps it attached on another node."
	}

	if len(volumes) == 0 {
		return nil
	}

	return &Blocker{
		Evidence: fmt.Sprintf("the node holds the last healthy replica of Longhorn volume %s, and node-drain-policy is %s", finding.Names(volumes), policy),
		Remedy:   remedy,
	}
}
