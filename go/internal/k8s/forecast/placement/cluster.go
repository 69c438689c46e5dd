// Package placement models the default scheduler's filters, to tell where an evicted pod's replacement can run.
//
// The scheduler's own plugins cannot be imported, so a differential test holds this model to the real one.
// Nothing here is safe for concurrent use.
package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Cluster is the nodes and what runs on them. Trials read it and never change it, and none outlives a Move.
type Cluster struct {
	nodes      []*node
	byName     map[string]*node
	byLabel    map[label][]*node
	residents  map[*corev1.Pod]*resident
	index      *workload.Index
	namespaces map[string]labels.Set
	resources  resourceNames
	classes    map[string]*class
	terms      map[string]*term
	// antiAffinities are the anti-affinity terms of running pods, indexed by a label that their targets must have.
	antiAffinities map[scopedLabel][]*term
}

type label struct{ key, value string }

type scopedLabel struct {
	namespace string
	label
}

type node struct {
	*corev1.Node

	index       int
	ready       bool
	allocatable amounts
	free        amounts
	residents   []*resident
	// portHolders are the residents that hold host ports.
	portHolders []*resident
}

// A resident is a pod on a node.
type resident struct {
	pod      *corev1.Pod
	node     *node
	requests []request
	ports    []corev1.ContainerPort
	repels   []*term
}

// NewCluster models the nodes with the pods that are bound to them. Namespaces gives labels by name, where known.
func NewCluster(nodes []*corev1.Node, pods []*corev1.Pod, index *workload.Index, namespaces map[string]labels.Set) *Cluster {
	c := &Cluster{
		byName: map[string]*node{}, byLabel: map[label][]*node{}, residents: make(map[*corev1.Pod]*resident, len(pods)),
		index: index, namespaces: map[string]labels.Set{}, resources: newResourceNames(),
		classes: map[string]*class{}, terms: map[string]*term{}, antiAffinities: map[scopedLabel][]*term{},
	}

	for _, object := range nodes {
		c.addNode(object)
	}

	for _, pod := range pods {
		if c.namespaces[pod.Namespace] == nil {
			c.namespaces[pod.Namespace] = labels.Set{corev1.LabelMetadataName: pod.Namespace}
		}
	}

	maps.Copy(c.namespaces, namespaces)

	for _, pod := range pods {
		// A terminating pod only delays a placement.
		if on := c.byName[pod.Spec.NodeName]; on != nil && workload.Live(pod) {
			c.addResident(pod, on)
		}
	}

	return c
}

func (c *Cluster) addNode(object *corev1.Node) {
	n := &node{Node: object, index: len(c.nodes), ready: kube.NodeReady(object)}
	n.allocatable = c.resources.amounts(object.Status.Allocatable)
	n.free = slices.Clone(n.allocatable)

	c.nodes = append(c.nodes, n)
	c.byName[n.Name] = n

	for key, value := range n.Labels {
		c.byLabel[label{key, value}] = append(c.byLabel[label{key, value}], n)
	}
}

func (c *Cluster) addResident(pod *corev1.Pod, on *node) {
	r := c.describe(pod)

	c.residents[pod] = &r
	on.admit(&r)

	for _, t := range r.repels {
		if len(t.holders) == 0 {
			for _, key := range t.indexKeys() {
				c.antiAffinities[key] = append(c.antiAffinities[key], t)
			}
		}

		t.holders = append(t.holders, &r)
	}
}

func (n *node) admit(r *resident) {
	r.node = n
	n.residents = append(n.residents, r)
	n.free.take(r.requests, 1)

	if len(r.ports) > 0 {
		n.portHolders = append(n.portHolders, r)
	}
}

// Move puts a running pod on another node.
func (c *Cluster) Move(pod *corev1.Pod, to string) {
	r := c.residents[pod]
	from, isMoved := r.node, func(other *resident) bool { return other == r }

	from.residents, from.portHolders = slices.DeleteFunc(from.residents, isMoved), slices.DeleteFunc(from.portHolders, isMoved)
	from.free.take(r.requests, -1)
	c.byName[to].admit(r)
}

func (c *Cluster) describe(pod *corev1.Pod) resident {
	r := resident{pod: pod, requests: c.resources.requests(pod), ports: hostPorts(pod)}

	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		r.repels = c.affinityTerms(pod, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}

	return r
}

// Room is what a node offers and what its pods request.
type Room struct {
	CPU             int64 `json:"cpu" doc:"Allocatable CPU, in millicores."`
	CPURequested    int64 `json:"cpu_requested" doc:"Requested CPU, in millicores."`
	Memory          int64 `json:"memory" doc:"Allocatable memory, in bytes."`
	MemoryRequested int64 `json:"memory_requested" doc:"Requested memory, in bytes."`
	Pods            int64 `json:"pods" doc:"The most pods that it takes."`
	PodsRunning     int64 `json:"pods_running" doc:"The pods that it has."`
}

// Room returns the named node's figures.
func (c *Cluster) Room(name string) Room {
	n := c.byName[name]
	used := func(resource int) int64 { return n.allocatable[resource] - n.free[resource] }

	return Room{
		CPU: n.allocatable[cpu], CPURequested: used(cpu),
		Memory: n.allocatable[memory], MemoryRequested: used(memory),
		Pods: n.allocatable[podSlots], PodsRunning: used(podSlots),
	}
}
