package upgrade

import (
	"context"
	"fmt"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/operation"
)

// PlanRollback rolls back the nodes that run the given version. Talos's call is a toggle, so the others must not get it.
func PlanRollback(cl *cluster.Cluster, from version.Version) maintenance.Planner {
	return func(ctx context.Context, subjects []maintenance.Subject) (tasks []maintenance.Task, findings []finding.Finding, _ error) {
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

			found, err := checkRollback(ctx, cl, subject.Node)
			if err != nil {
				return nil, nil, err
			}

			findings = append(findings, found...)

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

func checkRollback(ctx context.Context, cl *cluster.Cluster, node cluster.Node) ([]finding.Finding, error) {
	state, err := machineconfig.Read(ctx, cl.Talos.Node(node.Address))

	// A node that has no config can still be rolled back.
	if err != nil && finding.Reason(err) != machineconfig.Unconfigured {
		return nil, err
	}

	facts := hazard.Node{Name: node.Name, ControlPlane: node.ControlPlane, Talos: node.Version, Config: state.Next()}

	to, known := Previous(node)
	if !known {
		to = minorBefore(node.Version)
	}

	if changesEtcdMinor(node, facts.Config, to) {
		if facts.Etcd, err = observeEtcd(ctx, cl); err != nil {
			return nil, err
		}
	}

	if known {
		return hazard.CheckTalos(facts, to), nil
	}

	return CheckUnknownRollback(facts), nil
}

// CheckUnknownRollback judges a rollback to a version that is not known as one to the minor before.
// Only etcd stays a blocker, since losing a member reaches beyond the node.
func CheckUnknownRollback(node hazard.Node) []finding.Finding {
	to := minorBefore(node.Talos)
	findings := hazard.CheckTalos(node, to)

	for i := range findings {
		found := &findings[i]
		found.Message = fmt.Sprintf("Talos does not tell what its other boot entry holds. If that is %s, %s", to.Line(), found.Message)

		if found.Code == hazard.EtcdDowngrade {
			found.Remedy = fmt.Sprintf("If you know that it holds another release of %s: accept: [etcd_downgrade]. Otherwise go forward to a release with a fix, "+
				"or first take the cluster back with talosctl etcd downgrade.", node.Talos.Line())
		} else {
			found.Severity = finding.Warning
		}
	}

	return findings
}

func minorBefore(release version.Version) version.Version {
	if last, known := version.LastTalosPatch(release.Minor - 1); known {
		return last
	}

	return version.Version{Major: release.Major, Minor: release.Minor - 1}
}
