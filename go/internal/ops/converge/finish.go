package converge

import (
	"context"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/ops/configure"
)

// Finish follows the last wave. It fails if the cluster still differs from its folder, and otherwise records each node's drift baseline.
func Finish(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) error {
	// Its warnings were shown before the first wave.
	plan, err := Preview(ctx, cl, tracker.Aside(), opts)

	switch {
	case err != nil:
		return err
	case plan.Waves > 0:
		return finding.Failf(NotConverged, "The plan is done, and the cluster still differs from its folder. Run again for the rest:\n%s", strings.Join(plan.Table, "\n"))
	}

	if err := opts.forgetCreation(); err != nil || !opts.Config.TrackDrift {
		return err
	}

	members, err := cl.Members(ctx)
	if err != nil {
		return err
	}

	kept := slices.DeleteFunc(Match(opts.Folder.Nodes, members, opts.Skip).Kept, func(m cluster.Member) bool { return !opts.takes(m.Name) })

	configs, err := opts.readConfigs(ctx, cl, kept)
	if err != nil {
		return err
	}

	change := opts.configChange(configs, always)
	change.BaselineOnly = true

	// What the node has is the baseline, since it may differ from the folder's in an image that it never reads.
	for name, c := range configs {
		change.Layers.Nodes[name] = c.live.Active
	}

	_, err = configure.Apply(ctx, cl, tracker, kept, change)

	return err
}
