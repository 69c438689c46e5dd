package replacement

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	replacedAnnotation = "talos.daytwo.dev/replaced"
	replacedVersion    = 1
)

type replaced struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

// replacedAt reads only the time, which any later format keeps.
func replacedAt(node *corev1.Node) time.Time {
	var mark replaced

	_ = json.Unmarshal([]byte(node.Annotations[replacedAnnotation]), &mark)

	return mark.At
}
