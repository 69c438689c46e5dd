package maintenance

import (
	"slices"

	"daytwo.talos/internal/k8s/drain"
)

// ReleaseCordons lifts the cordon of Options.Drain from nodes that the caller has seen to be ready, and returns their names.
// A node that came back without its extensions keeps it.
func (s *Session) ReleaseCordons(nodes ...string) ([]string, error) {
	record, err := s.record()
	if err != nil || s.Kube == nil {
		return nil, err
	}

	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node string) bool {
		_, wrong := record.ExpectedImages[node]

		return wrong
	})

	if err := s.Renew(); err != nil || len(nodes) == 0 {
		return nil, err
	}

	_, err = drain.Uncordon(s.ctx, s.Kube, s.tracker, nodes, s.opts.Drain)

	return nodes, err
}
