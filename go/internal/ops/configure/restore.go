package configure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/validate"
	"daytwo.talos/internal/maintenance"
)

// undoing are the findings that say only that a config differs from the node's, which is what a restore is for.
var undoing = []finding.Code{
	Drift, StagedLost, machineconfig.RebootRequired, validate.Unusable,
	identity.Changed, identity.Foreign, identity.Renamed, identity.VolumeLocked,
}

// RestorePolicy is the operator's policy for a restore, which nothing that they refuse may stop.
func RestorePolicy(policy finding.Policy) finding.Policy {
	accept := slices.Clone(policy.Accept)
	for _, code := range undoing {
		accept = append(accept, string(code))
	}

	return finding.Policy{Accept: accept}
}

// Restore gives nodes the configs that they had before the change in opts was made, and goes on past one that fails.
// The configs of such a node are kept in a file. The tracker's policy should be a RestorePolicy.
func Restore(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, targets []cluster.Member, previous map[string]machineconfig.State, opts Options,
) (outcomes []Outcome, err error) {
	var failures []error

	for _, member := range targets {
		outcome, err := restoreOne(ctx, cl, tracker, member, previous[member.Name], opts)
		outcome.Action = maintenance.Rollback

		switch {
		case err == nil:
		case finding.Reason(err) == machineconfig.Superseded:
			outcome.Status, failures = maintenance.Failed, append(failures, err)
		default:
			outcome.Status = maintenance.Failed
			failures = append(failures, NotRestoredError(member.Name, previous[member.Name], opts, err))
		}

		outcomes = append(outcomes, outcome)
	}

	return outcomes, errors.Join(failures...)
}

// NotRestoredError keeps the previous configs of a node that did not get them back, and says where they are.
func NotRestoredError(node string, previous machineconfig.State, opts Options, cause error) error {
	if opts.Check {
		return cause
	}

	kept, err := keep(opts.BackupDir, node, previous)
	if err != nil {
		kept = fmt.Sprintf("It could not be saved either: %s", err)
	}

	return finding.Failf(NotRestored, "The previous config of %s could not be restored: %w\n%s", node, cause, kept)
}

func restoreOne(
	ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, member cluster.Member, previous machineconfig.State, opts Options,
) (Outcome, error) {
	outcome := Outcome{Name: member.Name, Status: maintenance.Unchanged, Mode: None}

	change, found, err := opts.Layers.For(member)
	if err != nil || !found {
		return outcome, err
	}

	now, err := machineconfig.Read(ctx, cl.Talos.Node(member.Address))
	if err != nil {
		return outcome, err
	}

	if previous, err = Restorable(member.Name, previous, now, change, opts.Mode); err != nil {
		return outcome, err
	}

	// The baseline follows only if the failed change had moved it. Otherwise earlier live changes would pass for ours.
	movedBaseline := opts.TrackDrift && change.Config != nil && !document.Equal(change.Config, previous.Next()) &&
		machineconfig.OpenBaseline(ctx, cl, member).Baseline.Matches(change.Config)

	active := Options{Layers: &Layers{Config: previous.Active}, Mode: Auto, Check: opts.Check, TryTimeout: opts.TryTimeout, Maintenance: opts.Maintenance}
	if opts.Mode == NoReboot {
		active.Mode = NoReboot
	}

	next := active
	next.Layers, next.Mode, next.TrackDrift = &Layers{Config: previous.Next()}, Staged, movedBaseline

	for _, step := range []Options{active, next} {
		result, err := Apply(ctx, cl, tracker, []cluster.Member{member}, step)
		if len(result.Nodes) > 0 && !outcome.Changed {
			outcome = result.Nodes[0]
		}

		if err != nil {
			return outcome, err
		}
	}

	return outcome, nil
}

// Restorable returns the configs to give back to a node, unless it now holds one that neither they nor the change explain.
func Restorable(node string, previous, now machineconfig.State, change Change, mode Mode) (machineconfig.State, error) {
	if previous.OnTrial && previous.Saved == nil {
		return previous, finding.Failf(machineconfig.Superseded, "%s ran a config on trial before the change, and did not show the one before that. It was not restored", node)
	}

	ours := []*document.Config{previous.Active, previous.Next()}
	starts := []machineconfig.State{previous}

	// The change either confirmed the trial, or waited for its revert.
	if previous.OnTrial {
		previous = machineconfig.State{Active: previous.Saved}
		starts = append(starts, previous)
	}

	for _, start := range starts {
		if plan, err := NewPlan(identity.Node{Name: node}, start, change, mode); err == nil {
			ours = append(ours, plan.Wanted.Active, plan.Wanted.Next())
		}
	}

	for _, held := range []*document.Config{now.Active, now.Next()} {
		if !slices.ContainsFunc(ours, func(config *document.Config) bool { return document.Equal(config, held) }) {
			return previous, finding.Failf(machineconfig.Superseded, "%s holds someone else's change, which its previous config lacks. It was not restored", node)
		}
	}

	return previous, nil
}
