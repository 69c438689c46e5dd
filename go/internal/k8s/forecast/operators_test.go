package forecast_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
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

func TestAPrimaryLeavesOnlyIfItsOperatorCanSwitchOver(t *testing.T) {
	spilo := func(w *world) []*corev1.Pod {
		pods := w.statefulSet("db", "a b c")
		pods[0].Labels["spilo-role"] = "master"
		w.budget(Selecting(MinAvailable("", "1"), "postgres-db-pdb", "spilo-role=master"))

		return pods
	}
	operator := func(w *world) { w.deployment("operator", "c", Labelled("app.kubernetes.io/name=postgres-operator")) }

	runCases(t, map[string]testCase{
		"a standby on a cordoned node is not promoted, though it could run elsewhere": {
			given:    func(w *world) { w.postgres("a b"); w.node("b").Spec.Unschedulable = true },
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"the standby pg-1 is on b, which is cordoned"},
		},
		"nor is one that is not Ready": {
			given:    func(w *world) { w.postgres("a b"); unready(w.Pods[1]) },
			findings: "pdb_never_allows! already_unhealthy downtime", outcomes: "blocked", says: []string{"the standby pg-1 on b is not Ready"},
		},
		"nor one that a dead node still calls Ready": {
			given:    func(w *world) { w.postgres("a b"); w.node("b").Status.Conditions = nil },
			findings: "pdb_never_allows! already_unhealthy downtime", outcomes: "blocked", says: []string{"pg-1 is on b, which is not Ready"},
		},
		"one unready standby of two stops the switchover": {
			given:    func(w *world) { w.postgres("a b c"); unready(w.Pods[2]) },
			findings: "pdb_never_allows! already_unhealthy", outcomes: "blocked", says: []string{"pg-2 on c"},
		},
		"one Ready standby of two on a cordoned node does not": {
			given: func(w *world) {
				w.postgres("a b c", Avoiding("pg", host))
				w.budget(Selecting(MinAvailable("", "1"), "pg", "cnpg.io/cluster=pg,cnpg.io/instanceRole=replica"))
				w.node("c").Spec.Unschedulable = true
			},
			findings: "no_eligible_node pdb_operator", outcomes: "waits",
		},
		"a standby that is starting is waited for": {
			given:    func(w *world) { w.postgres("a b"); w.starting(w.Pods[1]) },
			findings: "already_unhealthy downtime pdb_operator", outcomes: "moves",
		},
		"a standby beside the primary moves first": {
			given: func(w *world) { w.postgres("a a") }, findings: "pdb_operator", outcomes: "moves moves",
		},
		"a budget for the primary alone is named as the cause": {
			given:    func(w *world) { spilo(w) },
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{`"postgres-db-pdb" selects only 1 of the workload's 3 pods (spilo-role=master)`},
		},
		"so is one whose maxUnavailable counts pods that it does not select": {
			given: func(w *world) {
				w.statefulSet("db", "a b c")[0].Labels["role"] = "leader"
				w.budget(Selecting(MaxUnavailable("", "1"), "leader", "role=leader"))
			},
			findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"selects only 1", "wants 2 available"},
		},
		"Zalando's operator opens such a budget where it runs": {
			given: func(w *world) { spilo(w); operator(w) }, findings: "pdb_operator", outcomes: "moves", says: []string{"Zalando"},
		},
		"but not with no replica to promote": {
			given:    func(w *world) { unready(spilo(w)[1:]...); operator(w) },
			findings: "pdb_never_allows! already_unhealthy downtime", outcomes: "blocked", says: []string{"db-1 on b is not Ready"},
		},
		"an operator's budget that a broken pod has used up is a warning": {
			given: func(w *world) {
				unready(w.deployment("mon", "a b c")[2])
				w.budget(MaxUnavailable("mon", "1")).OwnerReferences = []metav1.OwnerReference{{APIVersion: "ceph.rook.io/v1", Kind: "CephCluster", Name: "main"}}
			},
			findings: "already_unhealthy pdb_operator", outcomes: "moves", says: []string{"because mon-2 is not Ready"},
		},
	})
}

func TestLonghornIsWaitedForOnlyWhereItCanRecover(t *testing.T) {
	const refused = "pdb_never_allows! volume_pinned"

	rebuilding, attached := LonghornRebuilding("vol", "b"), LonghornVolume("vol", "c")
	twins := []*unstructured.Unstructured{LonghornPolicy("block-for-eviction"), LonghornReplica("vol", "b"), LonghornReplica("vol", "c")}
	failed := LonghornReplica("vol", "b")
	failed.Object["spec"].(map[string]any)["failedAt"] = "2025-01-01T11:59:00Z"

	runCases(t, map[string]testCase{
		"a rebuild is waited for": {
			given: func(w *world) { w.longhorn(rebuilding, attached) }, findings: "volume_rebuilding pdb_operator", outcomes: "ends",
		},
		"so is a failed replica whose node is back": {
			given: func(w *world) { w.longhorn(failed, attached) }, findings: "volume_rebuilding pdb_operator", outcomes: "ends",
		},
		"not while that node is cordoned": {
			given: func(w *world) { w.longhorn(failed, attached); w.node("b").Spec.Unschedulable = true }, findings: refused, outcomes: "blocked",
		},
		"a detached volume is not rebuilt": {
			given: func(w *world) { w.longhorn(failed, LonghornVolume("vol", "")) }, findings: refused, outcomes: "blocked",
		},
		"nor is any when rebuilds are switched off": {
			given: func(w *world) {
				w.longhorn(failed, attached, LonghornSetting("concurrent-replica-rebuild-per-node-limit", "0"))
			},
			findings: refused, outcomes: "blocked",
		},
		"a removal that does not wait for the rebuild is refused for the data": {
			given: func(w *world) {
				w.longhorn(rebuilding, attached, LonghornPolicy("always-allow"))
				w.opts.Purpose, w.opts.Policy.Accept = forecast.Removal, []string{"volume_rebuilding"}
			},
			findings: "volume_pinned! pdb_operator", outcomes: "ends",
		},
		"a replica cannot be evicted when every node has one": {
			given: func(w *world) { w.longhorn(twins...) }, findings: "pdb_never_allows!", outcomes: "blocked", says: []string{"no node in service can take"},
		},
		"unless replicas may share a node": {
			given:    func(w *world) { w.longhorn(append(twins, LonghornSetting("replica-soft-anti-affinity", "true"))...) },
			findings: "pdb_operator", outcomes: "ends",
		},
		"a pod that stays keeps its volume attached under any policy": {
			given: func(w *world) {
				_, volume := w.storage("logs", "")
				volume.Spec.CSI.Driver = "driver.longhorn.io"
				w.daemonSet("agent", "a", Claiming("logs"))
				w.longhorn(LonghornReplica("vol", "b"), LonghornPolicy("always-allow"), LonghornVolume(volume.Name, "a"))
				w.opts.IgnoreDaemonSets = true
			},
			findings: "pdb_never_allows!", outcomes: "stays blocked", says: []string{"pod shop/agent-0 stays on the node"},
		},
	})
}
