package controlplane

import (
	"bufio"
	"io"
	"os"
	"path"
	"strings"
	"sync"

	"daytwo.talos/internal/lab/journal"
)

type cordonState struct {
	revision int
	cordoned bool
}

// Requests turns the API server's audit log into journal entries.
type Requests struct {
	journal *journal.Journal

	mu         sync.Mutex
	audit      auditReader
	cordons    map[string]cordonState
	placements placements
}

// Requests opens the audit log.
func (c *ControlPlane) Requests(j *journal.Journal) (*Requests, error) {
	file, err := os.Open(c.file(auditLog))
	if err != nil {
		return nil, err
	}
	return newRequests(j, file), nil
}

func newRequests(j *journal.Journal, log io.Reader) *Requests {
	return &Requests{
		journal: j, audit: auditReader{log: bufio.NewReader(log), unfinished: map[string]*request{}},
		cordons: map[string]cordonState{}, placements: placements{},
	}
}

// CatchUp records the requests made so far.
func (r *Requests) CatchUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catchUp()
}

func (r *Requests) catchUp() {
	requests := r.audit.next()
	for _, req := range requests {
		r.placements.learn(req)
	}
	for _, req := range requests {
		r.record(req)
	}
}

// Rewind is for when etcd has gone back to a snapshot, and revisions with it.
func (r *Requests) Rewind() {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The last writes of the stopped API server still have the old revisions.
	r.catchUp()
	clear(r.audit.unfinished)
	for node, state := range r.cordons {
		r.cordons[node] = cordonState{cordoned: state.cordoned}
	}
}

func (r *Requests) record(req *request) {
	ref := req.ObjectRef
	client, _, _ := strings.Cut(req.UserAgent, "/")
	entry := journal.Entry{Time: req.StageTimestamp, Client: client, Change: true}
	switch {
	case req.removesPod():
		entry.Action, entry.Node, entry.Object = journal.DeletePod, r.placements.nodeOf(req), ref.Namespace+"/"+ref.Name
		if ref.Subresource == "eviction" {
			entry.Action = journal.Evict
		}
	case ref.Resource == "nodes" && req.Verb == "delete":
		entry.Action, entry.Node = journal.DeleteNode, ref.Name
	case ref.Resource == "nodes" && r.cordonChanged(req):
		describeCordon(&entry, req)
	case req.User.Username == nodeUser || req.User.Username == controllerUser:
		return
	default:
		entry.Action, entry.Change = journal.Write, false
		entry.Object = path.Join(ref.Resource, ref.Namespace, ref.Name, ref.Subresource)
		entry.Details = map[string]string{"verb": req.Verb}
	}
	r.journal.Record(entry)
}

func (r *Requests) cordonChanged(req *request) bool {
	node, revision := req.ResponseObject, req.revision()
	before := r.cordons[node.Metadata.Name]
	if revision <= before.revision {
		return false
	}
	r.cordons[node.Metadata.Name] = cordonState{revision: revision, cordoned: node.Spec.Unschedulable}
	return req.Verb != "create" && before.cordoned != node.Spec.Unschedulable
}

func describeCordon(entry *journal.Entry, req *request) {
	node := req.ResponseObject
	cordon, uncordon := journal.Cordon, journal.Uncordon
	if req.User.Username == nodeUser {
		cordon, uncordon = journal.TalosCordon, journal.TalosUncordon
		entry.Change, entry.Client = false, ""
	}
	entry.Node, entry.Action = node.Metadata.Name, uncordon
	if !node.Spec.Unschedulable {
		return
	}
	entry.Action = cordon
	for key := range node.Metadata.Annotations {
		if strings.HasPrefix(key, "talos.daytwo.dev/") && key != "talos.daytwo.dev/previous-version" && key != "talos.daytwo.dev/took" {
			entry.Details = map[string]string{"owned": "true"}
		}
	}
}
