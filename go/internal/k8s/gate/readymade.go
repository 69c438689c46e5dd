package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	isReady      = `self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")`
	whyNotReady  = `(self.?status.?conditions.orValue([]).filter(c, c.type == "Ready").map(c, c.?message.orValue("")).filter(m, m != "") + ["it is not Ready"])[0]`
	fluxSettled  = `self.?spec.?suspend.orValue(false) || self.?status.?observedGeneration.orValue(0) == self.metadata.generation && ` + isReady
	fluxProgress = isReady + ` ? "its latest change has not been reconciled" : ` + whyNotReady

	// Ceph words its cluster-wide flags as "noout,norebalance flag(s) set".
	cephHealth = `
cel.bind(health, self.?status.?ceph.?health.orValue("not reported"),
cel.bind(details, self.?status.?ceph.?details.orValue({}),
  health == "HEALTH_OK" ? [] :
  (health != "HEALTH_WARN" || size(details) == 0 ? ["health " + health] : []) +
  details.filter(name, !(name == "OSDMAP_FLAGS" && details[name].message.split(" ")[0].split(",").all(flag, flag in allow)))
    .map(name, name + ": " + details[name].message)))`
)

// ready holds the checks of each ready-made gate. The first one's kind shows that the add-on is installed.
var ready = map[string][]Spec{
	"cilium": {
		{APIVersion: "v1", Kind: "Pod", LabelSelector: "k8s-app=cilium", Condition: isReady, Message: whyNotReady},
		{
			APIVersion: "apps/v1", Kind: "Deployment", LabelSelector: "io.cilium/app=operator", AllowEmpty: true,
			Condition: `self.?status.?availableReplicas.orValue(0) > 0`, Message: `"no replica is available"`,
		},
	},
	"flux": {
		{APIVersion: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization", Condition: fluxSettled, Message: fluxProgress},
		{APIVersion: "helm.toolkit.fluxcd.io", Kind: "HelmRelease", Condition: fluxSettled, Message: fluxProgress, AllowEmpty: true},
	},
	"rook-ceph": {
		{APIVersion: "ceph.rook.io", Kind: "CephCluster", Condition: cephHealth, ReadingTime: `self.status.ceph.lastChecked`, extent: daemonsDown},
		// While one failure domain recovers, Rook shields each of the others with a budget of zero.
		{
			APIVersion: "policy/v1", Kind: "PodDisruptionBudget", AllowEmpty: true,
			Condition: `!self.metadata.name.startsWith("rook-ceph-osd-") || self.spec.?maxUnavailable.orValue(1) != 0`,
			Message:   `"Rook allows no OSD there to stop until Ceph has recovered"`,
		},
	},
	"longhorn": {
		{APIVersion: "longhorn.io", Kind: "Node", Condition: isReady, Message: whyNotReady, cleanup: longhornCleanup},
		{APIVersion: "longhorn.io", Kind: "Volume", Condition: longhornVolume, AllowEmpty: true, replenished: true},
	},
	"cloudnative-pg": {{
		APIVersion: "postgresql.cnpg.io", Kind: "Cluster", extent: instancesDown,
		Condition: `self.metadata.?annotations[?"cnpg.io/hibernation"].orValue("") == "on" ||
			self.?status.?phase.orValue("") == "Cluster in healthy state" && self.?status.?readyInstances.orValue(0) >= self.spec.instances`,
		Message: `"%d of %d instances are ready (%s)".format([self.?status.?readyInstances.orValue(0), self.spec.instances, self.?status.?phase.orValue("no status")])`,
	}},
}

// Ceph words these as "2 osds down" and "1/3 mons down, quorum a,b".
var cephDown = regexp.MustCompile(`^(?:OSD|MON)_DOWN: (\d{1,5})\b`)

func daemonsDown(_ *unstructured.Unstructured, problem string) (count int) {
	if match := cephDown.FindStringSubmatch(problem); match != nil {
		count, _ = strconv.Atoi(match[1])
	}

	return count
}

func instancesDown(object *unstructured.Unstructured, _ string) int {
	wanted, _, _ := unstructured.NestedInt64(object.Object, "spec", "instances")
	running, _, _ := unstructured.NestedInt64(object.Object, "status", "readyInstances")

	return int(wanted - running)
}

// cephOutages are what a node's reboot itself causes. A gate that let them pass would guard nothing.
var cephOutages = []string{"OSD_DOWN", "OSD_HOST_DOWN", "MON_DOWN", "PG_AVAILABILITY", "PG_DEGRADED"}

func (s Spec) readyMade() ([]Spec, error) {
	parts := slices.Clone(ready[s.Name])
	if len(parts) == 0 {
		return nil, fmt.Errorf("there is no such ready-made gate (there are %s), and a gate of your own needs kind and condition",
			strings.Join(slices.Sorted(maps.Keys(ready)), ", "))
	}

	for _, allowed := range s.Allow {
		switch {
		case s.Name != "rook-ceph":
		case slices.Contains(cephOutages, allowed):
			return nil, fmt.Errorf("%s cannot be allowed: it is the sign that Ceph has not recovered from the last node", allowed)
		case strings.HasPrefix(strings.ToLower(allowed), "health"):
			return nil, fmt.Errorf("%s cannot be allowed: name single checks, such as RECENT_CRASH, instead of the overall health", allowed)
		}
	}

	for i := range parts {
		part := &parts[i]
		part.Name, part.Namespace, part.Allow, part.AllowEmpty = s.Name, s.Namespace, s.Allow, part.AllowEmpty || s.AllowEmpty
	}

	first := &parts[0]
	first.ObjectName, first.FieldSelector, first.LabelSelector = s.ObjectName, s.FieldSelector, joinSelectors(first.LabelSelector, s.LabelSelector)

	return parts, nil
}

// GuardsData reports whether a ready-made gate is one of storage or a database, where the next node can take the last copy down.
func GuardsData(name string) bool {
	return slices.Contains([]string{"longhorn", "rook-ceph", "cloudnative-pg"}, name)
}

// ForGroup names the ready-made gate of the add-on that serves an API group, if there is one.
func ForGroup(group string) (name string, found bool) {
	for name, parts := range ready {
		if parts[0].APIVersion == group {
			return name, true
		}
	}

	return "cilium", group == "cilium.io"
}
