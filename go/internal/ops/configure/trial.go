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
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

const (
	pollInterval = 500 * time.Millisecond
	lookTimeout  = 10 * time.Second
	// revertGrace is how long a node has to be back after its revert was due.
	revertGrace = 2 * time.Minute
)

// ailments maps each thing that is wrong with a node to its description.
type ailments map[string]string

func (a ailments) beyond(earlier ailments) []string {
	var worse []string

	for _, name := range slices.Sorted(maps.Keys(a)) {
		if _, known := earlier[name]; !known {
			worse = append(worse, a[name])
		}
	}

	return worse
}

// look reads a node over a new connection, since an open one can outlive a
// firewall rule or a certificate that shuts everybody else out.
func (r *run) look(ctx context.Context, j *job) (machineconfig.State, ailments, error) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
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

	found := ailments{}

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

// startTrial activates a config that the node will revert by itself. The caller
// must observe it: a change that cuts the node off may take the reply with it.
func (r *run) startTrial(ctx context.Context, j *job) error {
	err := j.writer.Send(ctx, j.plan.Wanted.Active, talos.ApplyTry, r.opts.TryTimeout)
	if !errors.Is(err, talos.ErrReplyLost) {
		return err
	}

	// A second trial would revert to the first, so it is sent only if the first never arrived.
	if now, _, err := r.look(ctx, j); err == nil && now.Revision == j.plan.Current.Revision {
		return j.writer.Send(ctx, j.plan.Wanted.Active, talos.ApplyTry, r.opts.TryTimeout)
	}

	return nil
}

// withSafetyNet tries a config, and confirms it if the node stays reachable and no less healthy.
func (r *run) withSafetyNet(ctx context.Context, j *job) error {
	_, earlier, err := r.look(ctx, j)
	if err != nil {
		return err
	}

	done := r.tracker.Step(j.node.Name, "try the config")
	due := time.Now().Add(r.opts.TryTimeout)

	if err := r.startTrial(ctx, j); err != nil {
		return err
	}

	tried, harm := r.watchTrial(ctx, j, earlier, due)

	done()

	if harm != "" {
		return r.awaitRevert(ctx, j, harm, due)
	}

	defer r.tracker.Step(j.node.Name, "confirm the config")()

	return j.writer.Activate(ctx, tried, j.plan.Wanted.Active, j.plan.Wanted.Saved)
}

// watchTrial returns once the node has been well for the settling time, or with
// the harm that it last saw when too little of the trial is left to confirm it.
func (r *run) watchTrial(ctx context.Context, j *job, earlier ailments, due time.Time) (tried machineconfig.State, harm string) {
	ctx, cancel := context.WithDeadline(ctx, due.Add(-r.opts.TryTimeout/10))
	defer cancel()

	settle, wellSince := min(r.opts.SettleTime, r.opts.TryTimeout/2), time.Now()
	silence := "it no longer answered"
	harm = silence

	for wait.Pause(ctx, pollInterval) {
		now, found, err := r.look(ctx, j)

		switch worse := found.beyond(earlier); {
		case ctx.Err() != nil:
		case err != nil:
			harm, wellSince = silence, time.Now()
		case !document.Equal(now.Active, j.plan.Wanted.Active):
			return now, "another config took its place"
		case len(worse) > 0:
			harm, wellSince = "it became less healthy ("+j.writer.Scrub(finding.Names(worse))+")", time.Now()
		case time.Since(wellSince) >= settle:
			return now, ""
		case harm == silence:
			harm = "it did not stay well for long enough"
		}
	}

	return machineconfig.State{}, harm
}

func (r *run) awaitRevert(ctx context.Context, j *job, harm string, due time.Time) error {
	defer r.tracker.Step(j.node.Name, "wait for the node to revert the config")()

	for time.Now().Before(due.Add(revertGrace)) && wait.Pause(ctx, pollInterval) {
		now, _, err := r.look(ctx, j)

		switch {
		case err != nil, document.Equal(now.Active, j.plan.Wanted.Active):
			continue
		case !document.Equal(now.Active, j.plan.Current.Active):
			return finding.Failf(machineconfig.Superseded, "someone else changed the config of %s while ours was on trial. Ours was not confirmed", j.node.Name)
		case j.plan.Current.Staged():
			// The revert made the active config the later one, so the staged one would be taken for a trial's past.
			err = j.writer.Stage(ctx, j.plan.Current.Saved)
		}

		return errors.Join(finding.Failf(Reverted,
			"The change was reverted: with the new config on %s, %s. The node runs its previous config again.\n"+
				"Correct the config. If the node only needs longer, raise try_timeout; if it is meant to move to another address, set safety_net: false.",
			j.node.Name, harm), err)
	}

	if ctx.Err() != nil {
		return fmt.Errorf("the config on %s was not confirmed, so the node reverts it at %s: %w", j.node.Name, due.UTC().Format(time.TimeOnly+" UTC"), ctx.Err())
	}

	return finding.Failf(finding.Unreachable,
		"With the new config on %s, %s. It was not confirmed or saved, but the node has not been seen to revert it. A reboot brings back the previous config.",
		j.node.Name, harm)
}
