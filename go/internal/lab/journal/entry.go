// Package journal records what happens in a lab, as JSON lines.
package journal

import "time"

// Format is the version of an entry's layout.
const Format = 1

// Changes that a client makes through the Talos API.
const (
	Upgrade           = "upgrade"
	Rollback          = "rollback"
	Reboot            = "reboot"
	Shutdown          = "shutdown"
	Reset             = "reset"
	ApplyConfig       = "apply-config"
	ImagePull         = "image-pull"
	ImageRemove       = "image-remove"
	RestartService    = "restart-service"
	ForfeitLeadership = "etcd-forfeit-leadership"
	LeaveEtcd         = "etcd-leave"
	RemoveMember      = "etcd-remove-member"
	Defragment        = "etcd-defragment"
	DisarmAlarms      = "etcd-alarm-disarm"
	UploadSnapshot    = "etcd-recover"
	Bootstrap         = "bootstrap"
	Replace           = "replace"
)

// Changes that are made to machines from outside.
const (
	Add     = "add"
	Wipe    = "wipe"
	Destroy = "destroy"
)

// Changes that a client makes through the Kubernetes API.
const (
	Cordon     = "cordon"
	Uncordon   = "uncordon"
	Evict      = "evict"
	DeletePod  = "pod-delete"
	DeleteNode = "node-delete"
)

// Entries that are not changes.
const (
	Boot          = "boot"  // a node has started
	Ready         = "ready" // it is running and ready, for the first time in this boot
	Down          = "down"  // it has stopped answering
	Install       = "install"
	Versions      = "versions" // the Talos or Kubernetes versions that a node runs have changed
	RevertConfig  = "revert-config"
	TalosCordon   = "talos-cordon"
	TalosUncordon = "talos-uncordon"
	TalosEvict    = "talos-evict"
	JoinEtcd      = "etcd-join"
	Promote       = "etcd-promote"
	Snapshot      = "etcd-snapshot"
	Fault         = "fault"
	Break         = "break" // the clients are held at a breakpoint
	Write         = "write" // any other Kubernetes write by a client, such as a Lease or a ConfigMap
)

// Entry is one line of the journal.
type Entry struct {
	Format int       `json:"format"`
	Seq    int       `json:"seq"`
	Time   time.Time `json:"time"`
	Node   string    `json:"node"`
	Action string    `json:"action"`
	// Change tells what a client did to the cluster from what followed, and from bookkeeping.
	Change bool `json:"change"`
	// Object is what was acted on: an image, a member ID, namespace/pod, resource/namespace/name.
	Object string `json:"object,omitempty"`
	// Client is the program behind a Kubernetes request, from its user agent.
	Client  string            `json:"client,omitempty"`
	Details map[string]string `json:"details,omitempty"`
	// Disruption is set on each request that takes a node down.
	Disruption *Disruption `json:"disruption,omitempty"`
}

// Disruption is the state of the cluster at the moment a client asked to take a node down.
type Disruption struct {
	// Voter says that the node was a voting etcd member, Serving that its member was running too.
	Voter   bool `json:"voter,omitempty"`
	Serving bool `json:"serving,omitempty"`
	Leader  bool `json:"leader,omitempty"`
	// Leaves says that the member leaves etcd first.
	Leaves bool `json:"leaves,omitempty"`
	// Voters counts the node's own member; OthersServing does not.
	Voters        int `json:"voters,omitempty"`
	OthersServing int `json:"others_serving,omitempty"`
	// Pods are those left that a drain takes. Empty on a lone node, on one that is not Ready, and without Kubernetes.
	Pods []string `json:"pods,omitempty"`
	// Unlocked says that Kubernetes answered, and that nobody held a maintenance Lease.
	Unlocked bool `json:"unlocked,omitempty"`
}
