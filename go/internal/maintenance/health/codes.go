package health

import (
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
)

// Codes for what is wrong with a cluster.
var (
	EtcdUnhealthy         = etcd.MemberUnhealthy
	EtcdLearner           = etcd.MemberLearning
	KubernetesUnavailable = finding.Define("kubernetes_unavailable", "The Kubernetes API does not answer.")
	NodeNotReady          = finding.Define("node_not_ready", "A Kubernetes Node is missing or not Ready.")
	TalosNotReady         = cluster.TalosNotReady
	StaticPodNotReady     = finding.Define("static_pod_not_ready", "A static pod of the control plane is missing or not Ready.")
	DaemonSetNotReady     = finding.Define("daemonset_not_ready", "A system DaemonSet lacks a Ready pod on a node.")
	DNSNotReady           = finding.Define("dns_not_ready", "CoreDNS has fewer Ready pods than it should.")
	LeftoverCordon        = finding.Define("leftover_cordon", "A node is still cordoned by this collection or by Talos.")
	NodeCordoned          = finding.Define("node_cordoned", "A node is cordoned by someone else.")
)

// Codes of the operator's own gates.
var (
	GateFailed         = finding.Define("gate_failed", "An object does not meet a gate's condition.")
	GateAlreadyFailing = finding.Define("gate_already_failing", "A gate fails before the run has changed anything. Accepting this excuses only what fails at that moment.")
	GateStale          = finding.Define("gate_stale", "An object's reading is from before the last reboot, so it does not count.")
	GateAvailable      = finding.Define("gate_available", "The cluster runs an add-on that has a ready-made gate, and that gate is not in use.")
)
