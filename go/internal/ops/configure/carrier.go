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
	"daytwo.talos/internal/maintenance"
)

// Carrier lets the reboot of an upgrade bring in the changes of config that need one.
type Carrier struct {
	run  run
	jobs map[string]*job
}

// NewCarrier takes options with whole configs.
func NewCarrier(cl *cluster.Cluster, tracker *progress.Tracker, opts Options) *Carrier {
	opts.WithUpgrade = true

	return &Carrier{run: run{cluster: cl, tracker: tracker, opts: opts}}
}

// Plan returns, by node, the configs that are to come in with the reboot. It changes nothing.
func (c *Carrier) Plan(ctx context.Context, nodes []cluster.Node) (map[string]*document.Config, []finding.Finding, error) {
	jobs, findings, err := c.run.planAll(ctx, nodes)
	configs := map[string]*document.Config{}
	c.jobs = map[string]*job{}

	for _, j := range jobs {
		if j.plan.Mode == Reboot {
			c.jobs[j.node.Name], configs[j.node.Name] = j, j.plan.Submitted()
		}
	}

	return configs, findings, err
}

// Attach has a task stage its node's config once the node is drained, so that a refused drain leaves nothing behind.
func (c *Carrier) Attach(task maintenance.Task) maintenance.Task {
	j, arm, send := c.jobs[task.Node.Name], task.Arm, task.Send
	if j == nil {
		return task
	}

	var staged machineconfig.State

	task.Arm = func(ctx context.Context) (err error) {
		if staged, err = c.stage(ctx, j); err != nil || arm == nil {
			return err
		}

		return arm(ctx)
	}
	task.Send = func(ctx context.Context) error {
		// The node boots whatever is staged by now.
		if err := j.writer.Expect(ctx, staged); err != nil {
			return err
		}

		return send(ctx)
	}

	return task
}

func (c *Carrier) stage(ctx context.Context, j *job) (state machineconfig.State, err error) {
	config, state := j.plan.Submitted(), j.plan.Current

	if err := errors.Join(j.writer.Expect(ctx, state), c.run.prepare(ctx, j)); err != nil {
		return state, err
	}

	// The installer takes its kernel arguments from the config that runs.
	if active := withInstallOf(state.Active, config); !document.Equal(active, state.Active) && state.Saved == nil {
		wanted := machineconfig.State{Active: active}
		if err := j.writer.Activate(ctx, state, wanted); err != nil {
			return state, err
		}

		state = wanted
	}

	// A run that was killed before the reboot has staged it already.
	if !state.OnTrial && document.Equal(state.Next(), config) {
		return state, nil
	}

	return j.writer.Stage(ctx, state, config)
}

// withInstallOf returns the live config with the other's machine.install, if both have one and they differ in more than the image.
func withInstallOf(live, other *document.Config) *document.Config {
	differs := slices.ContainsFunc(document.Diff(live, other), func(change document.Change) bool {
		return change.Place().Within("machine.install") && !machineconfig.InstallImage.IsAt(change.Place())
	})

	roots := live.Roots()

	for _, root := range roots {
		for _, source := range other.Roots() {
			if install := document.Child(source, "machine", "install"); differs && install != nil && document.Child(root, "machine", "install") != nil {
				document.Put(document.Child(root, "machine"), "install", install)
			}
		}
	}

	return document.New(roots...)
}

// Verify checks that each node which came back runs its config, and says of the others whether it is staged.
func (c *Carrier) Verify(ctx context.Context, nodes []maintenance.Outcome) (outcomes []Outcome, err error) {
	for _, node := range nodes {
		j := c.jobs[node.Name]
		if j == nil {
			continue
		}

		if node.Status == maintenance.Done {
			err = errors.Join(err, c.run.verifyBooted(ctx, j))
		} else if !c.run.opts.Check && !c.run.opts.Maintenance.StopAfterDrain {
			if now, readErr := j.writer.Read(ctx); readErr == nil && now.Staged() {
				err = errors.Join(err, fmt.Errorf("%s has the config staged, and will take it at its next boot", node.Name))
			}
		}

		outcomes = append(outcomes, j.outcome)
	}

	return outcomes, err
}
