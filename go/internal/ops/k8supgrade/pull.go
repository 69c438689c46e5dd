package k8supgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/ops/upgrade"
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

		return append(r.pullInto(ctx, member, common.ContainerdNamespace_NS_CRI, pods), r.pullInto(ctx, member, common.ContainerdNamespace_NS_SYSTEM, system)...)
	})

	if ctx.Err() != nil {
		return fmt.Errorf("the images had not all been pulled, and no config was changed: %w", ctx.Err())
	}

	return r.tracker.Judge("Not every image could be pulled, and no config was changed.", slices.Concat(failures...)...)
}

func (r *run) pullInto(ctx context.Context, member cluster.Member, namespace common.ContainerdNamespace, images []string) (failures []finding.Finding) {
	if len(images) == 0 {
		return nil
	}

	node := r.node(member.Name)

	// If the list fails, so will the pull, with the better message.
	present, _ := node.Images(ctx, namespace)

	for _, image := range images {
		if slices.Contains(present, image) {
			continue
		}

		done := r.tracker.Step(member.Name, "pull "+image)
		err := node.Pull(ctx, namespace, image)

		done()

		switch {
		case err == nil:
			r.tracker.MarkChanged()
		case client.StatusCode(err) != codes.Unimplemented:
			failures = append(failures, finding.Finding{
				Code: upgrade.ImageUnavailable, Severity: finding.Blocker, Node: member.Name, Message: fmt.Sprintf("cannot pull %s: %s", image, err),
				Remedy: "Check the version, and that the registry or mirror has that tag. Versions on the way are chosen with via.",
			})
		}
	}

	return failures
}
