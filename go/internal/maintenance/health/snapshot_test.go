package health_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/gate"
	"daytwo.talos/internal/maintenance/health"
)

type (
	snapshot = health.Snapshot
	damage   func(s *snapshot)
)

// sound is cp1, w1, w2 and so on, each with a pod of the DaemonSet cni; the workers also run CoreDNS.
func sound(workers int, damages ...damage) snapshot {
	dns := map[string]string{"k8s-app": "kube-dns"}
	system := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: "kube-system", Name: name, UID: "uid"}
	}
	nodes := int32(workers + 1)

	s := snapshot{
		Etcd:     etcd.State{Listed: true, Members: []etcd.Member{{Node: "cp1", Leader: true, Healthy: true}}},
		Machines: map[string]health.Machine{}, LeftOut: map[string]bool{},
		DaemonSets: []*appsv1.DaemonSet{{ObjectMeta: system("cni"), Status: appsv1.DaemonSetStatus{DesiredNumberScheduled: nodes, CurrentNumberScheduled: nodes}}},
		DNS:        []*appsv1.Deployment{{ObjectMeta: system("coredns"), Spec: appsv1.DeploymentSpec{Replicas: new(nodes - 1), Selector: &metav1.LabelSelector{MatchLabels: dns}}}},
	}

	pod := func(name, node string) *corev1.Pod {
		s.Pods = append(s.Pods, &corev1.Pod{
			ObjectMeta: system(name + "-" + node), Spec: corev1.PodSpec{NodeName: node},
			Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		})

		return s.Pods[len(s.Pods)-1]
	}

	for i := range workers + 1 {
		name := fmt.Sprint("w", i)
		if i == 0 {
			name = "cp1"
			pod("kube-apiserver", name).Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
		} else {
			pod("coredns", name).Labels = dns
		}

		pod("cni", name).OwnerReferences = []metav1.OwnerReference{{UID: "uid", Controller: new(true)}}
		s.Machines[name] = health.Machine{Status: cluster.Status{Stage: "running", Ready: true}}
		s.Members = append(s.Members, cluster.Member{Name: name, ControlPlane: i == 0, Object: &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		}})
		s.Nodes = append(s.Nodes, s.Members[i].Object)
	}

	for _, damage := range damages {
		damage(&s)
	}

	return s
}

func unready(pod string) damage {
	return func(s *snapshot) {
		s.Pods[slices.IndexFunc(s.Pods, func(p *corev1.Pod) bool { return p.Name == pod })].Status.Conditions = nil
	}
}

func gone(pod string) damage {
	return func(s *snapshot) {
		s.Pods = slices.DeleteFunc(s.Pods, func(p *corev1.Pod) bool { return p.Name == pod })
	}
}

func unmet(conditions ...string) damage {
	return func(s *snapshot) {
		s.Machines["w1"] = health.Machine{Status: cluster.Status{Stage: "running", Unmet: conditions}}
	}
}

func failing(failure gate.Failure) damage {
	return func(s *snapshot) { s.Gates = append(s.Gates, failure) }
}

func w1Down(s *snapshot) {
	s.Members[1].Object.Status.Conditions = nil
	unready("cni-w1")(s)
	unready("coredns-w1")(s)
}

func w1LeftOut(s *snapshot) { s.Members, s.LeftOut["w1"] = slices.Delete(s.Members, 1, 2), true }

func cniLacksOne(s *snapshot) { s.DaemonSets[0].Status.CurrentNumberScheduled-- }

// w1Tainted makes w1 a node that the DaemonSet does not want a pod on, unless the controller tolerates the taint for it.
func w1Tainted(key string) damage {
	return func(s *snapshot) {
		s.Nodes[1].Spec.Taints = []corev1.Taint{{Key: key, Effect: corev1.TaintEffectNoSchedule}}
	}
}

func cniOnlyOnLabelled(s *snapshot) {
	s.DaemonSets[0].Spec.Template.Spec.NodeSelector = map[string]string{"disks": "yes"}
	s.Nodes[0].Labels, s.Nodes[2].Labels = map[string]string{"disks": "yes"}, map[string]string{"disks": "yes"}
}

func etcdMember(member etcd.Member) damage {
	return func(s *snapshot) { s.Etcd.Members = append(s.Etcd.Members, member) }
}

func blockers(findings []finding.Finding) (codes []string) {
	for _, f := range finding.Blockers(findings) {
		codes = append(codes, string(f.Code))
	}

	return codes
}

func TestWhatBlocks(t *testing.T) {
	for name, c := range map[string]struct {
		start, now []damage
		want       []string
	}{
		"nothing in a sound cluster":         {},
		"a cordon never":                     {now: []damage{func(s *snapshot) { s.Members[1].Object.Spec.Unschedulable = true }}},
		"a node that is out, and only once":  {now: []damage{w1Down}, want: []string{"node_not_ready"}},
		"not if it is left out":              {now: []damage{w1Down, w1LeftOut, failing(gate.Failure{Key: "k", Node: "w1"})}},
		"a missing API server":               {now: []damage{gone("kube-apiserver-cp1")}, want: []string{"static_pod_not_ready"}},
		"a DaemonSet's unready pod":          {now: []damage{unready("cni-w2")}, want: []string{"daemonset_not_ready"}},
		"its missing pod":                    {now: []damage{gone("cni-w2"), cniLacksOne}, want: []string{"daemonset_not_ready"}},
		"but not that of a node left out":    {now: []damage{gone("cni-w1"), cniLacksOne, w1LeftOut}},
		"a silent Kubernetes, and only once": {now: []damage{w1Down, func(s *snapshot) { s.KubernetesErr = errors.New("down") }}, want: []string{"kubernetes_unavailable"}},
		"not a learner":                      {now: []damage{etcdMember(etcd.Member{Learner: true})}},
		"a lost quorum":                      {now: []damage{func(s *snapshot) { s.Etcd.Listed = false }}, want: []string{"quorum_lost"}},

		"not the pod of a cordoned node left out": {now: []damage{gone("cni-w1"), cniLacksOne, w1LeftOut, w1Tainted(corev1.TaintNodeUnschedulable)}},
		"a missing pod, though a node left out repels its own": {
			now: []damage{gone("cni-w1"), gone("cni-w2"), cniLacksOne, w1LeftOut, w1Tainted("dedicated")}, want: []string{"daemonset_not_ready"},
		},
		"or is not selected for one": {
			now: []damage{gone("cni-w1"), gone("cni-w2"), cniLacksOne, w1LeftOut, cniOnlyOnLabelled}, want: []string{"daemonset_not_ready"},
		},

		"not as many OSDs down as at the start": {start: []damage{failing(gate.Failure{Key: "k", Extent: 2})}, now: []damage{failing(gate.Failure{Key: "k", Extent: 2})}},
		"one more of them": {
			start: []damage{failing(gate.Failure{Key: "k", Extent: 1})}, now: []damage{failing(gate.Failure{Key: "k", Extent: 2})}, want: []string{"gate_failed"},
		},
		"not one of them, by a baseline with no count": {start: []damage{failing(gate.Failure{Key: "k"})}, now: []damage{failing(gate.Failure{Key: "k", Extent: 1})}},

		"not what was so at the start":             {start: []damage{unready("cni-w1")}, now: []damage{unready("cni-w1")}},
		"the same trouble on another node":         {start: []damage{unready("cni-w1")}, now: []damage{unready("cni-w2")}, want: []string{"daemonset_not_ready"}},
		"not a node that was out and is half back": {start: []damage{w1Down}, now: []damage{unmet("time: not synced"), unready("cni-w1")}},
		"a second failing service": {
			start: []damage{unmet("services: ext-a not running")}, now: []damage{unmet("services: ext-a not healthy, ext-b not running")}, want: []string{"talos_not_ready"},
		},
		"not another DNS pod in place of the first": {start: []damage{unready("coredns-w1")}, now: []damage{unready("coredns-w2")}},
		"a second DNS pod":                          {start: []damage{unready("coredns-w1")}, now: []damage{unready("coredns-w1"), gone("coredns-w2")}, want: []string{"dns_not_ready"}},
		"etcd, even if it was so at the start": {
			start: []damage{w1Down, etcdMember(etcd.Member{Node: "w1"})}, now: []damage{w1Down, etcdMember(etcd.Member{Node: "w1"})}, want: []string{"etcd_unhealthy"},
		},
		"a stale reading, even of a gate that failed at the start": {
			start: []damage{failing(gate.Failure{Key: "k"})}, now: []damage{failing(gate.Failure{Key: "k", Stale: true})}, want: []string{"gate_stale"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			baseline := health.Baseline(sound(2, c.start...).Problems())

			assert.Equal(t, c.want, blockers(health.Compare(sound(2, c.now...).Problems(), baseline)))
		})
	}
}

func TestAtTheStartOnlyEtcdAndOwnGatesBlock(t *testing.T) {
	problems := sound(2, w1Down, etcdMember(etcd.Member{Node: "x"}), failing(gate.Failure{Gate: "shop", Key: "k"})).Problems()

	assert.Equal(t, []string{"gate_already_failing", "etcd_unhealthy"}, blockers(health.AtStart(problems, finding.Policy{})))
	assert.Equal(t, []string{"etcd_unhealthy"}, blockers(health.AtStart(problems, finding.Policy{Accept: []string{"gate_failed:shop"}})))
}

func TestGatesArePostponedOnlyWhileEveryUnfinishedNodeHasOurCordon(t *testing.T) {
	s := sound(3, unready("cni-w1"), failing(gate.Failure{Key: "k"}))
	s.Members[1].Object.Annotations = map[string]string{cordon.Annotation: cordon.Mark("roll", time.Now())}
	s.Members[1].Object.Spec.Unschedulable, s.Members[2].Object.Spec.Unschedulable = true, true

	judge := func(unfinished ...string) []string {
		return blockers(health.Postpone(health.Compare(s.Problems(), nil), s.Members, unfinished))
	}

	assert.Equal(t, []string{"daemonset_not_ready"}, judge("w1"))

	for why, unfinished := range map[string][]string{
		"none is named": nil, "one has a person's cordon": {"w1", "w2"}, "one is in service": {"w1", "w3"}, "one is unknown": {"w9"},
	} {
		assert.Contains(t, judge(unfinished...), "gate_failed", why)
	}
}

func TestAWantedNodeThatHasNotRegisteredIsJudgedToo(t *testing.T) {
	all := []cluster.Member{{Name: "w1", Address: "192.0.2.1"}, {Name: "w2", Address: "192.0.2.2"}}

	judged, leftOut := health.Select(all, []cluster.Member{{Name: "192.0.2.1", Address: "192.0.2.1"}, {Name: "new", Address: "192.0.2.9"}}, nil)

	assert.Equal(t, []string{"w1", "new"}, cluster.Names(judged))
	assert.Equal(t, map[string]bool{"w2": true}, leftOut)
}

func BenchmarkJudging500Nodes(b *testing.B) {
	s := sound(499)

	for b.Loop() {
		health.Compare(s.Problems(), nil)
	}
}
