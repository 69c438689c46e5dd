package forecast_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/k8s/forecast"
	. "daytwo.talos/internal/k8s/forecast/fixture"
)

// postgres has its primary on the first of the nodes.
func (w *world) postgres(nodes string, traits ...Trait) {
	pods := w.replicas("pg", nodes, traits, OwnedBy("postgresql.cnpg.io/v1", "Cluster", "pg"), Labelled("cnpg.io/cluster=pg,cnpg.io/instanceRole=replica"))
	pods[0].Labels["cnpg.io/instanceRole"] = "primary"
	w.budget(Selecting(MinAvailable("", "1"), "pg-primary", "cnpg.io/cluster=pg,cnpg.io/instanceRole=primary"))
}

func (w *world) longhorn(objects ...*unstructured.Unstructured) {
	const manager = "longhorn.io/component=instance-manager,longhorn.io/node=a"

	w.pod("instance-manager", "a", OwnedBy("longhorn.io/v1beta2", "InstanceManager", "im"), Labelled(manager))
	w.budget(Selecting(MinAvailable("", "1"), "instance-manager", manager))
	w.Longhorn = append([]*unstructured.Unstructured{LonghornReplica("vol", "a")}, objects...)
}

func (w *world) osd(id, node string) {
	w.deployment("osd"+id, node, NodeSelector(host+"="+node), Labelled("app=rook-ceph-osd,topology-location-root=default,topology-location-host="+node))
}

func TestOperators(t *testing.T) {
	osds := func(w *world) {
		w.osd("0", "a")
		w.osd("1", "b")
	}

	runCases(t, map[string]testCase{
		"any operator's budget is expected to open": {
			given: func(w *world) {
				w.statefulSet("kafka", "a b")
				w.budget(MaxUnavailable("kafka", "0")).OwnerReferences = []metav1.OwnerReference{{APIVersion: "kafka.example.com/v1", Kind: "Kafka", Name: "main"}}
			},
			findings: "pdb_operator", outcomes: "moves", says: []string{"the operator of Kafka main"},
		},
		"a lone PostgreSQL instance has nothing to switch over to": {
			given:    func(w *world) { w.postgres("a") },
			findings: "pdb_never_allows! downtime", outcomes: "blocked", says: []string{"has one instance", "enablePDB"},
		},
		"three PostgreSQL instances switch over": {
			given: func(w *world) { w.postgres("a b c") }, findings: "pdb_operator", outcomes: "moves",
		},
		"a standby that is stuck on a cordoned node is no help": {
			given:    func(w *world) { w.postgres("a b", NodeSelector(zone+"=east")); w.node("b").Spec.Unschedulable = true },
			findings: "pdb_never_allows! no_eligible_node", outcomes: "blocked", says: []string{"the standby pg-1"},
		},
		"nor can three instances spare two": {
			given: func(w *world) {
				w.postgres("a b c", Avoiding("pg", host))
				w.budget(Selecting(MinAvailable("", "1"), "pg", "cnpg.io/cluster=pg,cnpg.io/instanceRole=replica"))
			},
			nodes: "a b", findings: "pdb_never_allows! no_eligible_node", outcomes: "blocked waits",
		},
		"Longhorn keeps a last replica by default": {
			given:    func(w *world) { w.longhorn() },
			findings: "pdb_never_allows! volume_pinned", outcomes: "blocked", says: []string{"volume vol", "block-if-contains-last-replica"},
		},
		"Longhorn lets go of a replica that has a twin": {
			given: func(w *world) { w.longhorn(LonghornReplica("vol", "b")) }, findings: "pdb_operator", outcomes: "ends",
		},
		"a twin on a cordoned node does not count": {
			given:    func(w *world) { w.longhorn(LonghornReplica("vol", "b")); w.node("b").Spec.Unschedulable = true },
			findings: "pdb_never_allows! volume_pinned", outcomes: "blocked",
		},
		"a last replica that the drain stops may go under the lenient policy": {
			given:    func(w *world) { w.longhorn(LonghornPolicy("allow-if-replica-is-stopped"), LonghornVolume("vol", "a")) },
			findings: "volume_pinned pdb_operator", outcomes: "ends",
		},
		"one that is in use elsewhere never stops": {
			given:    func(w *world) { w.longhorn(LonghornPolicy("allow-if-replica-is-stopped"), LonghornVolume("vol", "b")) },
			findings: "pdb_never_allows! volume_pinned", outcomes: "blocked",
		},
		"a removal must not take a last replica under any lenient policy": {
			given:    func(w *world) { w.longhorn(LonghornPolicy("always-allow")); w.opts.Purpose = forecast.Removal },
			findings: "volume_pinned! pdb_operator", outcomes: "ends",
		},
		"Longhorn's evicting policy moves the replica itself": {
			given:    func(w *world) { w.longhorn(LonghornPolicy("block-for-eviction")); w.opts.Purpose = forecast.Removal },
			findings: "pdb_operator", outcomes: "ends",
		},
		"Rook lets all OSDs of one node go": {
			given: func(w *world) {
				osds(w)
				w.osd("2", "a")
				w.budget(Selecting(MaxUnavailable("", "1"), "rook-ceph-osd", "app=rook-ceph-osd"))
			},
			findings: "downtime downtime no_eligible_node no_eligible_node", outcomes: "waits waits",
		},
		"Rook does not let two failure domains go": {
			given: func(w *world) {
				osds(w)
				w.budget(Selecting(MaxUnavailable("", "1"), "rook-ceph-osd", "app=rook-ceph-osd"))
			},
			nodes: "a b", findings: "pdb_never_allows! pdb_never_allows! downtime no_eligible_node downtime no_eligible_node", outcomes: "blocked blocked",
		},
		"Rook's guard stays while another node is out": {
			given: func(w *world) {
				osds(w)
				unschedulable(w.Pods[1])
				w.node("b").Spec.Unschedulable = true
				w.budget(Selecting(MaxUnavailable("", "0"), "rook-ceph-osd-host-a", "topology-location-host=a"))
			},
			findings: "pdb_never_allows! downtime no_eligible_node", outcomes: "blocked", says: []string{"osd1-0 is down"},
		},
		"Rook's guard is expected to lift once the other node is back": {
			given: func(w *world) {
				osds(w)
				w.budget(Selecting(MaxUnavailable("", "0"), "rook-ceph-osd-host-a", "topology-location-host=a"))
			},
			findings: "downtime no_eligible_node pdb_operator", outcomes: "waits",
		},
	})
}
