package kubenode_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/k8s/kubenode"
)

func node(ready corev1.ConditionStatus) *corev1.Node {
	return &corev1.Node{Status: corev1.NodeStatus{
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}},
		NodeInfo:   corev1.NodeSystemInfo{BootID: "b1", OSImage: "Talos (v1.9.10)", KubeletVersion: "v1.31.4"},
	}}
}

func TestUnmet(t *testing.T) {
	ready, v := node(corev1.ConditionTrue), version.MustParse

	for name, c := range map[string]struct {
		node  *corev1.Node
		want  kubenode.Want
		unmet string
	}{
		"a Node that is as wanted passes":  {ready, kubenode.Want{BootID: "b1", NotBootID: "b0", Talos: v("1.9.10"), Kubernetes: v("1.31.4")}, ""},
		"a missing Node does not":          {nil, kubenode.Want{}, "there is no such Node"},
		"nor one that is not Ready":        {node(corev1.ConditionFalse), kubenode.Want{}, "Ready is False"},
		"nor another boot":                 {ready, kubenode.Want{BootID: "b2"}, "it reports the boot b1, not b2"},
		"nor the boot that was to be over": {ready, kubenode.Want{NotBootID: "b1"}, "it still reports the boot b1"},
		"nor a version that begins alike":  {ready, kubenode.Want{Talos: v("1.9.1")}, "it runs Talos (v1.9.10), not Talos v1.9.1"},
		"nor another kubelet":              {ready, kubenode.Want{Kubernetes: v("1.32.0")}, "its kubelet is v1.31.4, not v1.32.0"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.unmet, c.want.Unmet(c.node)) })
	}
}

func TestAKubeletOfAPreReleaseCanBeWaitedFor(t *testing.T) {
	candidate := node(corev1.ConditionTrue)
	candidate.Status.NodeInfo.KubeletVersion = "v1.37.0-rc.1"

	assert.Empty(t, kubenode.Want{Kubernetes: version.MustParse("1.37.0-rc.1")}.Unmet(candidate))
	assert.NotEmpty(t, kubenode.Want{Kubernetes: version.MustParse("1.37.0")}.Unmet(candidate))
}
