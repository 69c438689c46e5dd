package k8supgrade

import (
	"context"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
)

// pull has each node fetch the images of every hop, so that a missing tag stops the run before its first change.
func (r *run) pull(ctx context.Context) error {
	failures := cluster.Each(r.Members, func(member cluster.Member) []finding.Finding {
		var system, pods []string

		for _, hop := range r.result.Hops {
			for _, move := range hop.Moves {
				switch {
				case move.Component == Proxy && r.movesProxy && move.Node == r.renderer().Name:
					pods = append(pods, move.Image)
				case move.Node != member.Name || move.unwatched:
				case move.Component == Kubelet:
					system = append(system, move.Image)
				default:
					pods = append(pods, move.Image)
				}
			}
		}

		node := r.node(member.Name)
		failures := slices.Concat(
			image.Pull(ctx, r.tracker, node, member.Name, image.Pods, pods, false), image.Pull(ctx, r.tracker, node, member.Name, image.System, system, false))

		for i, failure := range failures {
			if failure.Code == image.Unavailable {
				failures[i].Final = false
				failures[i].Remedy = "Check the version, and that the registry or mirror has that tag. Versions on the way are chosen with via."
			}
		}

		return failures
	})

	if ctx.Err() != nil {
		return fmt.Errorf("the images had not all been pulled, and no config was changed: %w", ctx.Err())
	}

	return r.tracker.Judge("Not every image could be pulled, and no config was changed.", slices.Concat(failures...)...)
}
