package upgrade

import (
	"context"

	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/maintenance"
)

// UpdateInstallImages writes each node's installer into its config, so that a
// reinstall gives what it runs. It takes the nodes that are at the goal, whichever
// run brought them there, and in check mode those that would be.
func (p Planner) UpdateInstallImages(ctx context.Context, members []cluster.Member, check bool) error {
	for _, node := range p.Cluster.InspectAll(ctx, members) {
		if node.Err != nil {
			return node.Err
		}

		c := p.read(ctx, maintenance.Subject{Node: node})
		if c.err != nil {
			return c.err
		}

		// What the factory may lack is for the upgrade to report.
		if !p.Goal.Reached(c.machine) {
			if _, err := p.Goal.resolve(ctx, &c.machine, p.Tracker.Policy); err != nil {
				return err
			}
		}

		if !check && !p.Goal.Reached(c.machine) {
			continue
		}

		installer := p.Goal.Installer(c.machine, p.Goal.Version).String()
		if err := machineconfig.SetInstallImage(ctx, p.Cluster, p.Tracker, node.Member, installer, check); err != nil {
			return err
		}
	}

	return nil
}
