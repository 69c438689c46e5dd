package controlplane

import (
	"bufio"
	"cmp"
	"encoding/json"
	"log"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const auditLog = "audit.log"

// The start of a request is logged only where the meaning of other requests can depend on its outcome.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
  - {level: None, verbs: [get, list, watch]}
  - {level: RequestResponse, verbs: [create, patch], resources: [{resources: [pods, pods/binding]}]}
  - {level: None, users: ["system:apiserver", "` + controllerUser + `"]}
  - {level: RequestResponse, verbs: [create, update, patch], resources: [{resources: [nodes]}]}
  - {level: None, users: ["` + nodeUser + `"]}
  - {level: None, resources: [{group: authorization.k8s.io}, {group: authentication.k8s.io}]}
  - {level: Request, omitStages: [RequestReceived], resources: [{resources: [pods/eviction]}]}
  - {level: Request, omitStages: [RequestReceived], verbs: [delete]}
  - {level: Metadata, omitStages: [RequestReceived]}
`

// request is the part of an audit event that the journal needs.
type request struct {
	AuditID, Stage              string
	Verb, RequestURI, UserAgent string
	RequestReceivedTimestamp    time.Time
	StageTimestamp              time.Time
	User                        struct{ Username string }
	ObjectRef                   struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus              struct{ Code int }
	RequestObject               json.RawMessage
	ResponseObject              struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Unschedulable bool
			NodeName      string
		}
	}
}

type deleteOptions struct {
	DryRun        []string
	Preconditions struct{ UID types.UID }
}

// body joins what is needed of DeleteOptions, an Eviction and a Binding.
type body struct {
	deleteOptions
	DeleteOptions deleteOptions
	Metadata      struct{ UID types.UID }
	Target        struct{ Name string }
}

func (r *request) body() (b body) {
	_ = json.Unmarshal(r.RequestObject, &b) // other bodies, such as JSON patches, have none of it
	return b
}

func (r *request) dryRun() bool {
	b := r.body()
	return strings.Contains(r.RequestURI, "dryRun=") || len(b.DryRun)+len(b.DeleteOptions.DryRun) > 0
}

func (r *request) removesPod() bool {
	return r.ObjectRef.Resource == "pods" && (r.ObjectRef.Subresource == "eviction" || r.Verb == "delete")
}

// revision is that of the Node that the request wrote, or zero.
func (r *request) revision() int {
	if r.ObjectRef.Resource != "nodes" {
		return 0
	}
	revision, _ := strconv.Atoi(r.ResponseObject.Metadata.ResourceVersion) // zero when the reply is not logged
	return revision
}

// mayFollow says whether the request may have acted on what an unfinished one has already stored.
func (r *request) mayFollow(unfinished *request) bool {
	ours, theirs := r.ObjectRef, unfinished.ObjectRef
	// A creation has no name until its body has been read.
	sameObject := ours.Resource == theirs.Resource && ours.Namespace == theirs.Namespace && (theirs.Name == "" || theirs.Name == ours.Name)
	return sameObject && (r.removesPod() || r.revision() > 0) && unfinished.RequestReceivedTimestamp.Before(r.StageTimestamp)
}

// logWait bounds the wait for an unfinished request, which hangs while etcd has no quorum.
const logWait = 5 * time.Second

// auditReader reads the audit log. The API server logs a request after its write is visible to others, so the log's
// order is not always that of the writes.
type auditReader struct {
	log        *bufio.Reader
	partial    []byte
	unfinished map[string]*request
}

// next returns the successful requests since the last call, with all that they may have followed.
func (a *auditReader) next() []*request {
	requests := a.read()
	blocks := func(_ string, open *request) bool {
		return slices.ContainsFunc(requests, func(r *request) bool { return r.mayFollow(open) })
	}
	blocked := func() bool {
		for id, open := range a.unfinished {
			if blocks(id, open) {
				return true
			}
		}
		return false
	}
	for deadline := time.Now().Add(logWait); blocked() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
		requests = append(requests, a.read()...)
	}
	maps.DeleteFunc(a.unfinished, blocks)
	sortNodeWrites(requests)
	return requests
}

func (a *auditReader) read() (requests []*request) {
	for {
		line, err := a.log.ReadBytes('\n')
		a.partial = append(a.partial, line...)
		if err != nil {
			return requests
		}
		req := &request{}
		err, a.partial = json.Unmarshal(a.partial, req), nil
		delete(a.unfinished, req.AuditID)
		switch {
		case err != nil:
			log.Printf("audit log: %v", err)
		case req.ObjectRef.Resource == "" || req.dryRun():
		case req.Stage == "RequestReceived":
			a.unfinished[req.AuditID] = req
		case req.ResponseStatus.Code < 300:
			requests = append(requests, req)
		}
	}
}

// sortNodeWrites puts the writes to Nodes in etcd's order, and leaves the other requests where they are. A write
// that changes nothing has the revision of the one before it.
func sortNodeWrites(requests []*request) {
	writes := slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return r.revision() == 0 })
	slices.SortStableFunc(writes, func(a, b *request) int {
		return cmp.Or(cmp.Compare(a.revision(), b.revision()), a.RequestReceivedTimestamp.Compare(b.RequestReceivedTimestamp))
	})
	for i, r := range requests {
		if r.revision() > 0 {
			requests[i], writes = writes[0], writes[1:]
		}
	}
}
