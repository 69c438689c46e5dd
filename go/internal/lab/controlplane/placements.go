package controlplane

import (
	"cmp"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// placement is the creation of a pod, or its binding to a node.
type placement struct {
	asked time.Time
	uid   types.UID
	node  string
}

// placements holds the history of each namespace/name. A watch cannot stand in for it: by the time that a deletion is
// read from the log, the watch may not have shown the pod yet, or may show a namesake on another node.
type placements map[string][]placement

func (p placements) learn(req *request) {
	ref, pod := req.ObjectRef, req.ResponseObject
	if ref.Resource != "pods" || req.ResponseStatus.Code != http.StatusCreated {
		return
	}
	switch ref.Subresource {
	case "":
		name := ref.Namespace + "/" + pod.Metadata.Name
		p[name] = append(p[name], placement{req.RequestReceivedTimestamp, pod.Metadata.UID, pod.Spec.NodeName})
	case "binding":
		name, binding := ref.Namespace+"/"+ref.Name, req.body()
		p[name] = append(p[name], placement{req.RequestReceivedTimestamp, binding.Metadata.UID, binding.Target.Name})
	}
}

// nodeOf names the node that a pod was on when its deletion or eviction was asked for.
func (p placements) nodeOf(req *request) string {
	options := req.body()
	uid := cmp.Or(options.Preconditions.UID, options.DeleteOptions.Preconditions.UID)
	var last placement
	for _, known := range p[req.ObjectRef.Namespace+"/"+req.ObjectRef.Name] {
		samePod := uid == "" || known.uid == "" || known.uid == uid
		if samePod && known.asked.Before(req.RequestReceivedTimestamp) && known.asked.After(last.asked) {
			last = known
		}
	}
	return last.node
}
