package upgrade

import (
	"context"
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// PlanRollback rolls back the nodes that run the given version. Talos's call is a toggle, so the others must not get it.
func PlanRollback(cl *cluster.Cluster, from version.Version) maintenance.Planner {
	return func(_ context.Context, subjects []maintenance.Subject) (tasks []maintenance.Task, findings []finding.Finding, _ error) {
		for _, subject := range subjects {
			if subject.RolledBack {
				continue
			}

			if subject.Version != from {
				findings = append(findings, finding.Finding{
					Code: NothingToRollBack, Severity: finding.Info, Node: subject.Name,
					Message: fmt.Sprintf("it runs %s, not %s.", subject.Version, from),
				})

				continue
			}

			want := operation.Image{NotVersion: from}
			if subject.ExpectedImage != nil {
				want.Schematic, want.Extensions = subject.ExpectedImage.Schematic, subject.ExpectedImage.Extensions
			}

			tasks = append(tasks, maintenance.Task{
				Node: subject.Node, Action: maintenance.Rollback, Want: want, Send: cl.Talos.Node(subject.Address).Rollback,
			})
		}

		return tasks, findings, nil
	}
}
