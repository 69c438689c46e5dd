// Package status reads where a cluster's maintenance stands. It writes nothing and waits for nothing.
package status

import (
	"slices"
	"time"

	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/maintenance/lock"
)

// Status is a cluster at one moment.
type Status struct {
	Cluster    string       `json:"cluster" doc:"The cluster's name."`
	Idle       bool         `json:"idle" doc:"Whether it is known that no run is at work, and that none left anything half done."`
	Nodes      []Node       `json:"nodes" doc:"Every node, the control plane first."`
	Etcd       Etcd         `json:"etcd" doc:"The state of etcd."`
	Kubernetes Kubernetes   `json:"kubernetes" doc:"The state of Kubernetes."`
	Lock       *lock.Holder `json:"lock,omitempty" returned:"when the lock is held" doc:"Who holds the maintenance lock."`
	Operation  *Operation   `json:"operation,omitempty" returned:"when an operation is open" doc:"The operation that is under way, or was left unfinished."`
	InFlight   []InFlight   `json:"in_flight" doc:"The nodes that were told to go down, and have not been seen to come back right."`
}

// Node is one node.
type Node struct {
	Name              string `json:"name" doc:"The Kubernetes node name."`
	Address           string `json:"address" doc:"Where its Talos API is reached."`
	Role              string `json:"role" doc:"V(controlplane) or V(worker)."`
	Reachable         bool   `json:"reachable" doc:"Whether its Talos API answered."`
	Problem           string `json:"problem" doc:"Why it did not answer, or is not ready. Empty if it is well."`
	Version           string `json:"version" doc:"The Talos version that it runs. Empty if it did not answer."`
	KubernetesVersion string `json:"kubernetes_version" doc:"The version that its kubelet last reported."`
	Cordoned          bool   `json:"cordoned" doc:"Whether its Kubernetes Node is unschedulable."`
	CordonOwner       string `json:"cordon_owner" doc:"The owner of its cordon, if this collection set it."`
}

// Etcd is the membership and its health.
type Etcd struct {
	Quorum  bool          `json:"quorum" doc:"Whether it has a leader."`
	Voters  int           `json:"voters" doc:"The number of voting members."`
	Healthy int           `json:"healthy" doc:"How many of them are healthy."`
	Members []etcd.Member `json:"members" doc:"The members."`
}

// Kubernetes is what its API says of the workloads.
type Kubernetes struct {
	Reachable bool     `json:"reachable" doc:"Whether it could be read. If not, the lock, the operation and the cordons are unknown."`
	Problem   string   `json:"problem" doc:"What could not be read, and why."`
	Unready   []string `json:"unready_workloads" doc:"The Deployments and StatefulSets that lack Ready replicas."`
}

// Operation is the open operation.
type Operation struct {
	Kind    string    `json:"kind" doc:"The role that opened it."`
	Target  string    `json:"target" doc:"What it aims at, such as a version or a node."`
	Started time.Time `json:"started" doc:"When it began."`
	Done    []string  `json:"done" doc:"The nodes that have gone down and come back in it."`
}

// InFlight is a node that may be down on our account.
type InFlight struct {
	Node   string    `json:"node" doc:"The node's name."`
	Action string    `json:"action" doc:"What it went down for."`
	From   string    `json:"from" doc:"The Talos version that it ran."`
	To     string    `json:"to" doc:"The version that it should come back with."`
	Since  time.Time `json:"since" doc:"When it was told to go down."`
}

// Node finds a node by its name.
func (s Status) Node(name string) (Node, bool) {
	if at := slices.IndexFunc(s.Nodes, func(n Node) bool { return n.Name == name }); at >= 0 {
		return s.Nodes[at], true
	}

	return Node{}, false
}

// Unreachable lists the nodes that did not answer.
func (s Status) Unreachable() []Node {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(n Node) bool { return n.Reachable })
}

// ControlPlane reports whether the node is one.
func (n Node) ControlPlane() bool { return n.Role == "controlplane" }
