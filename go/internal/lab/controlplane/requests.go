package controlplane

import (
	"bufio"
	"encoding/json"
	"log"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/lab/journal"
)

const auditLog = "audit.log"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - {level: None, verbs: [get, list, watch]}
  - {level: None, users: ["system:apiserver", "` + controllerUser + `"]}
  - {level: RequestResponse, verbs: [create, update, patch], resources: [{resources: [nodes]}]}
  - {level: None, users: ["` + nodeUser + `"]}
  - {level: None, resources: [{group: authorization.k8s.io}, {group: authentication.k8s.io}]}
  - {level: Request, resources: [{resources: [pods/eviction]}]}
  - {level: Request, verbs: [delete]}
  - {level: Metadata}
`

// request is the part of an audit event that the journal needs.
type request struct {
	Verb, RequestURI, UserAgent string
	StageTimestamp              time.Time
	User                        struct{ Username string }
	ObjectRef                   struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus              struct{ Code int }
	RequestObject               json.RawMessage
	ResponseObject              struct {
		Metadata metav1.ObjectMeta
		Spec     struct{ Unschedulable bool }
	}
}

func (r *request) dryRun() bool {
	var body struct {
		DryRun        []string
		DeleteOptions struct{ DryRun []string }
	}
	_ = json.Unmarshal(r.RequestObject, &body) // other bodies, such as JSON patches, carry no such option
	return strings.Contains(r.RequestURI, "dryRun=") || len(body.DryRun)+len(body.DeleteOptions.DryRun) > 0
}

type cordonState struct {
	revision int
	cordoned bool
}

// Requests turns the API server's audit log into journal entries.
type Requests struct {
	journal *journal.Journal
	nodeOf  func(namespace, pod string) string

	mu      sync.Mutex
	log     *bufio.Reader
	partial []byte
	cordons map[string]cordonState
}

// Requests opens the audit log. nodeOf names the node of a pod that is being deleted.
func (c *ControlPlane) Requests(j *journal.Journal, nodeOf func(namespace, pod string) string) (*Requests, error) {
	file, err := os.Open(c.file(auditLog))
	if err != nil {
		return nil, err
	}
	return &Requests{journal: j, nodeOf: nodeOf, log: bufio.NewReader(file), cordons: map[string]cordonState{}}, nil
}

// CatchUp records the requests made so far.
func (r *Requests) CatchUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		line, err := r.log.ReadBytes('\n')
		r.partial = append(r.partial, line...)
		if err != nil {
			return
		}
		var req request
		if err := json.Unmarshal(r.partial, &req); err != nil {
			log.Printf("audit log: %v", err)
		} else if req.ResponseStatus.Code < 300 && req.ObjectRef.Resource != "" && !req.dryRun() {
			r.record(&req)
		}
		r.partial = nil
	}
}

// Rewind is for when etcd has gone back to a snapshot, and revisions with it.
func (r *Requests) Rewind() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for node, state := range r.cordons {
		r.cordons[node] = cordonState{cordoned: state.cordoned}
	}
}

func (r *Requests) record(req *request) {
	ref := req.ObjectRef
	client, _, _ := strings.Cut(req.UserAgent, "/")
	entry := journal.Entry{Time: req.StageTimestamp, Client: client, Change: true}
	switch {
	case ref.Resource == "pods" && (ref.Subresource == "eviction" || req.Verb == "delete"):
		entry.Action, entry.Node, entry.Object = journal.DeletePod, r.nodeOf(ref.Namespace, ref.Name), ref.Namespace+"/"+ref.Name
		if ref.Subresource == "eviction" {
			entry.Action = journal.Evict
		}
	case ref.Resource == "nodes" && req.Verb == "delete":
		entry.Action, entry.Node = journal.DeleteNode, ref.Name
	case ref.Resource == "nodes" && r.cordonChanged(req):
		describeCordon(&entry, req)
	case req.User.Username == nodeUser:
		return
	default:
		entry.Action, entry.Change = journal.Write, false
		entry.Object = path.Join(ref.Resource, ref.Namespace, ref.Name, ref.Subresource)
		entry.Details = map[string]string{"verb": req.Verb}
	}
	r.journal.Record(entry)
}

func (r *Requests) cordonChanged(req *request) bool {
	node := req.ResponseObject
	revision, _ := strconv.Atoi(node.Metadata.ResourceVersion) // zero when the reply is not logged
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
		if strings.HasPrefix(key, "talos.daytwo.dev/") {
			entry.Details = map[string]string{"owned": "true"}
		}
	}
}
