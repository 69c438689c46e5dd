package upgrade

import (
	"context"
	"slices"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
)

// PullAhead has the next wave's nodes fetch their installers, by node name, while the busy ones are worked on. A node
// forgets its installers when it reboots, so from the second pass on each wave would begin with a download.
// Failures are left to that wave, which pulls whatever is missing.
func PullAhead(ctx context.Context, cl *cluster.Cluster, busy []cluster.Member, images map[string]string) {
	members, _ := cl.Members(ctx)
	members = slices.DeleteFunc(members, func(m cluster.Member) bool {
		return images[m.Name] == "" || slices.Contains(cluster.Names(busy), m.Name)
	})

	cluster.Each(members, func(member cluster.Member) error {
		node := cl.Talos.Node(member.Address)

		present, err := node.Images(ctx, image.System)
		if err != nil || slices.Contains(present, images[member.Name]) {
			return err
		}

		return node.Pull(ctx, image.System, images[member.Name])
	})
}
