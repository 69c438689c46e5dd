package configure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

const (
	pollInterval   = 500 * time.Millisecond
	observeTimeout = 10 * time.Second
	// revertGrace is how long a node has to be back after its revert was due.
	revertGrace = 2 * time.Minute
)

// problems maps each thing that is wrong with a node to its description.
type problems map[string]string

func (p problems) beyond(earlier problems) []string {
	var worse []string

	for _, name := range slices.Sorted(maps.Keys(p)) {
		if _, known := earlier[name]; !known {
			worse = append(worse, p[name])
		}
	}

	return worse
}

// observe reads a node over a new connection, since an open one can outlive a
// firewall rule or a certificate that shuts everybody else out.
func (r *run) observe(ctx context.Context, j *job) (machineconfig.State, problems, error) {
	ctx, cancel := context.WithTimeout(ctx, observeTimeout)
	defer cancel()

	r.cluster.Talos.Close()

	current, err := machineconfig.Read(ctx, r.cluster.Talos.Node(j.node.Address))
	if err != nil {
		return machineconfig.State{}, nil, err
	}

	status, err := cluster.ReadStatus(ctx, r.cluster.Talos.Node(j.node.Address))
	if err != nil {
		return machineconfig.State{}, nil, err
	}

	found := problems{}

	if !status.Up() {
		found["stage"] = "it is " + status.Stage
	}

	for _, condition := range status.Unmet {
		name, _, _ := strings.Cut(condition, ":")
		found["condition "+name] = condition
	}

	services, err := cluster.Services(ctx, r.cluster.Talos.Node(j.node.Address))

	for _, service := range services {
		if !service.Healthy {
			found["service "+service.Name] = "the service " + service.Name + " is not healthy"
		}
	}

	return current, found, err
}

// withSafetyNet tries a config, and confirms it if the node stays reachable and no less healthy.
func (r *run) withSafetyNet(ctx context.Context, j *job) error {
	_, earlier, err := r.observe(ctx, j)
	if err != nil {
		return err
	}

	done := r.tracker.Milestone(j.node.Name, "try the config")
	due := time.Now().Add(r.opts.TryTimeout)

	if err := j.writer.Try(ctx, j.plan.Current, j.plan.Wanted.Active, r.opts.TryTimeout); err != nil {
		return err
	}

	tried, harm := r.watchTrial(ctx, j, earlier, due)

	done()

	if harm != "" {
		return r.awaitRevert(ctx, j, harm, due)
	}

	defer r.tracker.Step(j.node.Name, "confirm the config")()

	return j.writer.Activate(ctx, tried, j.plan.Wanted)
}

// watchTrial returns once the node has been healthy for the settling time, or with
// the harm that it last saw when too little of the trial is left to confirm it.
func (r *run) watchTrial(ctx context.Context, j *job, earlier problems, due time.Time) (tried machineconfig.State, harm string) {
	// The node's timer goes on while this process is suspended, so the deadline is a plain one.
	ctx, cancel := context.WithDeadline(ctx, due.Add(-r.opts.TryTimeout/10))
	defer cancel()

	const silence = "it no longer answered"

	settle, healthySince := max(min(r.opts.SettleTime, r.opts.TryTimeout/2), pollInterval), time.Now()
	harm = silence

	// No error ends this wait: one that refuses our credentials is harm too, which the revert mends.
	_ = wait.Until(ctx, pollInterval, 0, func(checking context.Context) (bool, string, error) {
		now, found, err := r.observe(checking, j)

		switch worse := found.beyond(earlier); {
		case ctx.Err() != nil:
			// It is too late to confirm.
		case err != nil:
			harm, healthySince = silence, time.Now()
		case !document.Equal(now.Active, j.plan.Wanted.Active):
			harm = "another config took its place"

			return true, harm, nil
		case len(worse) > 0:
			harm, healthySince = "it became less healthy ("+j.writer.Scrub(finding.Names(worse))+")", time.Now()
		case time.Since(healthySince) >= settle:
			tried, harm = now, ""

			return true, "", nil
		case harm == silence:
			harm = "it did not stay healthy for long enough"
		}

		return false, harm, nil //nolint:nilerr // The error is part of the harm, which may pass.
	})

	return tried, harm
}

func (r *run) awaitRevert(ctx context.Context, j *job, harm string, due time.Time) error {
	defer r.tracker.Milestone(j.node.Name, "wait for the node to revert the config")()

	var now machineconfig.State

	err := wait.Until(ctx, pollInterval, max(time.Until(due), 0)+revertGrace, func(ctx context.Context) (_ bool, _ string, err error) {
		now, _, err = r.observe(ctx, j)

		return err == nil && !document.Equal(now.Active, j.plan.Wanted.Active), "", nil
	})

	switch {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("the config on %s was not confirmed, so the node reverts it at %s: %w", j.node.Name, due.UTC().Format(time.TimeOnly+" UTC"), ctx.Err())
	case err != nil:
		return finding.Failf(finding.Unreachable,
			"With the new config on %s, %s. It was not confirmed or saved, but the node has not been seen to revert it. A reboot brings back the previous config.",
			j.node.Name, harm)
	case !document.Equal(now.Active, j.plan.Current.Active):
		return finding.Failf(machineconfig.Superseded, "someone else changed the config of %s while ours was on trial. Ours was not confirmed", j.node.Name)
	case j.plan.Current.Staged():
		// After the revert the active config is the newer one, so the staged one would no longer be recognized as staged.
		_, err = j.writer.Stage(ctx, now, j.plan.Current.Saved)
	}

	return errors.Join(finding.Failf(Reverted,
		"The change was reverted: with the new config on %s, %s. The node runs its previous config again.\n"+
			"Correct the config. If the node only needs longer, raise try_timeout; if it is meant to move to another address, set safety_net: false.",
		j.node.Name, harm), err)
}
