package maintenance

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// tookAnnotation keeps on a Node how long its last maintenance took, from the start of the drain to the new boot.
	// The operation record would not do, since it is deleted when the run ends.
	tookAnnotation = "talos.daytwo.dev/took"
	tookFormat     = 1
)

type took struct {
	Format  int `json:"format"`
	Seconds int `json:"seconds"`
}

func tookAnnotations(elapsed time.Duration) map[string]any {
	value, _ := json.Marshal(took{Format: tookFormat, Seconds: int(math.Ceil(elapsed.Seconds()))})

	return map[string]any{tookAnnotation: string(value)}
}

// history is how many seconds each node took last time.
type history struct {
	seconds map[string]int
	// usual stands in for a node that has no figure.
	usual int
}

func historyOf(nodes []*corev1.Node) history {
	h := history{seconds: map[string]int{}}

	for _, node := range nodes {
		var last took

		if node != nil && json.Unmarshal([]byte(node.Annotations[tookAnnotation]), &last) == nil && last.Format == tookFormat && last.Seconds > 0 {
			h.seconds[node.Name] = min(last.Seconds, int(24*time.Hour/time.Second))
		}
	}

	if sorted := slices.Sorted(maps.Values(h.seconds)); len(sorted) > 0 {
		h.usual = sorted[len(sorted)/2]
	}

	return h
}

// expect is the time of the slowest of the nodes, or zero if no node has a figure.
func (h history) expect(names []string) (seconds int) {
	for _, name := range names {
		own, known := h.seconds[name]
		if !known {
			own = h.usual
		}

		seconds = max(seconds, own)
	}

	return seconds
}
