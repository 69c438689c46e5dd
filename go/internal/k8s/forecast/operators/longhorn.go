package operators

import (
	"cmp"
	"fmt"
	"maps"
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
	evictAll       = "block-for-eviction"
)

// Longhorn is what a drain needs to know of Longhorn's own objects.
type Longhorn struct {
	policy string
	// holders lists, by volume, the nodes with a healthy replica.
	holders map[string][]string
	// volumes lists, by node, the volumes with a replica there. One that failed with its node can be salvaged.
	volumes map[string][]string
	// attached gives the node of each volume, which is empty if it is detached.
	attached map[string]string
	// unhealthy lists, by volume, the nodes with a replica that has failed or is being rebuilt.
	unhealthy map[string][]string
	// rebuildsOff is set if the limit of concurrent rebuilds is zero.
	rebuildsOff bool
	// softAntiAffinity holds "enabled" or "disabled" by volume, and under "" the global setting.
	softAntiAffinity map[string]string
}

// ReadLonghorn digests the objects of the kinds Setting, Replica and Volume.
func ReadLonghorn(objects []*unstructured.Unstructured) Longhorn {
	l := Longhorn{
		policy: blockIfLast, holders: map[string][]string{}, volumes: map[string][]string{},
		attached: map[string]string{}, unhealthy: map[string][]string{}, softAntiAffinity: map[string]string{},
	}

	for _, object := range objects {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(object.Object, path...)

			return value
		}

		switch kind := object.GetKind(); {
		case kind == "Setting" && object.GetName() == "node-drain-policy":
			l.policy = cmp.Or(text("value"), l.policy)
		case kind == "Setting" && object.GetName() == "concurrent-replica-rebuild-per-node-limit":
			l.rebuildsOff = text("value") == "0"
		case kind == "Setting" && object.GetName() == "replica-soft-anti-affinity" && text("value") == "true":
			l.softAntiAffinity[""] = "enabled"
		case kind == "Volume":
			l.attached[object.GetName()] = text("status", "currentNodeID")

			if own := text("spec", "replicaSoftAntiAffinity"); own != "ignored" {
				l.softAntiAffinity[object.GetName()] = own
			}
		case kind == "Replica":
			l.addReplica(text("spec", "volumeName"), text("spec", "nodeID"), text("spec", "healthyAt") != "", text("spec", "failedAt") != "")
		}
	}

	return l
}

// Longhorn clears a replica's healthyAt and failedAt when it begins to rebuild it.
func (l Longhorn) addReplica(volume, node string, wasHealthy, failed bool) {
	if wasHealthy {
		l.volumes[node] = append(l.volumes[node], volume)
	}

	if wasHealthy && !failed {
		l.holders[volume] = append(l.holders[volume], node)
	} else {
		l.unhealthy[volume] = append(l.unhealthy[volume], node)
	}
}

// IsInstanceManager reports whether the pod runs Longhorn's engines and replicas for its node. It is never moved.
func IsInstanceManager(pod *corev1.Pod) bool { return pod.Labels[componentLabel] == "instance-manager" }

// PartOfLonghorn reports whether Longhorn made the pod for its own work.
func PartOfLonghorn(pod *corev1.Pod) bool { return pod.Labels[componentLabel] != "" }

// evictsReplicas reports whether the policy has Longhorn copy a cordoned node's replicas elsewhere.
func (l Longhorn) evictsReplicas() bool {
	return !slices.Contains([]string{blockIfLast, allowIfStopped, alwaysAllow}, l.policy)
}

func guardsInstanceManager(budget *policyv1.PodDisruptionBudget) bool {
	return selected(budget)[componentLabel] == "instance-manager"
}

// LastReplicaVolumes lists the volumes whose last usable replica is on the node, and that Longhorn will not copy elsewhere.
func (c Cluster) LastReplicaVolumes(node string) []string {
	return slices.DeleteFunc(c.Longhorn.volumesOn(node), func(volume string) bool {
		holders := c.Longhorn.holders[volume]

		return slices.ContainsFunc(holders, c.InService) || c.rebuilding(node, volume) ||
			c.Longhorn.evictsReplicas() && c.Awaited(node) && slices.Contains(holders, node)
	})
}

// Rebuilding lists the volumes whose last healthy replica is on the node only until Longhorn has rebuilt another.
func (c Cluster) Rebuilding(node string) []string {
	return slices.DeleteFunc(c.Longhorn.volumesOn(node), func(volume string) bool { return !c.rebuilding(node, volume) })
}

// Longhorn rebuilds only an attached volume, and first reuses a failed replica whose node is back.
func (c Cluster) rebuilding(node, volume string) bool {
	l := c.Longhorn
	user, known := l.attached[volume]

	if l.rebuildsOff || known && user == "" || !c.Awaited(node) {
		return false
	}

	return slices.Contains(l.holders[volume], node) && !slices.ContainsFunc(l.holders[volume], c.InService) &&
		slices.ContainsFunc(l.unhealthy[volume], c.InService) && c.AwaitsRebuild(node, volume)
}

// HealthyReplicas gives, for each volume with a healthy replica on the node, all the nodes that have one.
func (l Longhorn) HealthyReplicas(node string) map[string][]string {
	replicas := map[string][]string{}

	for _, volume := range l.volumes[node] {
		if slices.Contains(l.holders[volume], node) {
			replicas[volume] = slices.Compact(slices.Sorted(slices.Values(l.holders[volume])))
		}
	}

	return replicas
}

func (l Longhorn) volumesOn(node string) []string {
	return slices.Compact(slices.Sorted(slices.Values(l.volumes[node])))
}

// Under every policy, the budget stays for as long as a volume is attached to the node.
func (c Cluster) attachedBlocker(node string) *Blocker {
	for _, volume := range slices.Sorted(maps.Keys(c.Longhorn.attached)) {
		if c.Longhorn.attached[volume] != node {
			continue
		}

		if pod := c.KeptMounted(node, volume); pod != "" {
			return &Blocker{
				Evidence: fmt.Sprintf("pod %s stays on the node and keeps Longhorn volume %s attached", pod, volume),
				Remedy:   "Let the drain evict that pod, or stop it first.",
			}
		}
	}

	return nil
}

// An evicted replica needs a node in service that has no healthy replica of its volume, unless replicas may share one.
func (c Cluster) replicaEvictionBlocker(node string) *Blocker {
	l := c.Longhorn
	if !l.evictsReplicas() {
		return nil
	}

	stuck := slices.DeleteFunc(l.volumesOn(node), func(volume string) bool {
		holders, mayShare := l.holders[volume], cmp.Or(l.softAntiAffinity[volume], l.softAntiAffinity[""]) == "enabled"
		evicted := slices.Contains(holders, node) && (l.policy == evictAll || !slices.ContainsFunc(holders, c.InService))

		return !evicted || slices.ContainsFunc(c.Nodes, func(other *corev1.Node) bool {
			return c.InService(other.Name) && (mayShare || !slices.Contains(holders, other.Name))
		})
	})
	if len(stuck) == 0 {
		return nil
	}

	return &Blocker{
		Evidence: fmt.Sprintf("node-drain-policy is %s, and no node in service can take this node's replica of Longhorn volume %s", l.policy, finding.Names(stuck)),
		Remedy:   "Add a node that has no replica of it, lower its number of replicas, or choose another node-drain-policy.",
	}
}

func (c Cluster) lastReplicaBlocker(manager *corev1.Pod) *Blocker {
	const addReplica = "Give the volume a replica on another node"

	volumes, policy := c.LastReplicaVolumes(manager.Spec.NodeName), c.Longhorn.policy
	remedy := addReplica + ", or set node-drain-policy to " + allowIfStopped + " or block-for-eviction-if-contains-last-replica."

	switch {
	case policy == alwaysAllow || c.Longhorn.evictsReplicas():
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
