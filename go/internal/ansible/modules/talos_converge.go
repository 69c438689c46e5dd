package modules

import (
	"context"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/converge"
	"daytwo.talos/internal/ops/upgrade"
)

type convergeStepOptions struct {
	convergeOptions
	takeDownOptions
	rebootModeOptions

	Step       converge.Step     `option:"step" required:"true" choices:"make,create,forget,join,upgrade,configure,release,destroy,restore,finish,access" doc:"What to do. A wave of the plan has it in its C(options). V(restore) undoes a failed V(configure), V(finish) follows the last wave, and V(access) only writes C(access/)."`
	NewCluster bool              `option:"new_cluster" default:"false" doc:"For V(make), that there is no cluster yet to hold a lock."`
	Targets    []string          `option:"targets" doc:"The names of the wave's nodes."`
	BatchSize  wave.Size         `option:"batch_size" default:"100%" doc:"The most of them to have down at once."`
	Version    version.Version   `option:"version" doc:"For V(upgrade), the wave's version of Talos."`
	Images     map[string]string `option:"images" doc:"For V(upgrade), the wave's installer images."`
	Stage      *bool             `option:"stage" doc:"Install early in an extra boot, as in M(daytwo.talos.talos_upgrade)."`
	Previous   []map[string]any  `option:"previous" secret:"true" doc:"For V(restore), as in M(daytwo.talos.talos_config_restore)."`
	DrainOnly  bool              `option:"drain_only" default:"false" doc:"Make every check and drain the nodes, then stop."`
	Timeout    time.Duration     `option:"timeout" default:"24h" doc:"How long the whole task may take, the wait for the lock included."`
}

var _ = register(ansible.Module[convergeStepOptions, converge.Result]{
	Name:    "talos_converge",
	Summary: "Do one wave of a cluster folder's plan",
	Description: []string{
		"Makes a cluster, has machines join it, or gives nodes the configs that their folder renders, with V(upgrade) in the same reboot as their Talos. " +
			"The role C(converge) calls it for the waves of M(daytwo.talos.talos_cluster_plan), and playbooks have no need to.",
	},
	Added: release020,
	Diff:  true,
	Examples: `
- name: Give w1 its config
  daytwo.talos.talos_converge:
    cluster_dir: clusters/prod
    step: configure
    targets: [w1]
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *convergeStepOptions, result *converge.Result) error {
		if opts.Step == converge.RestoreStep {
			return opts.restore(ctx, call, result)
		}

		work, saved, err := opts.prepare(ctx, call)
		if err == nil {
			*result, err = opts.act(ctx, call, work, saved)
		}

		addConfigDiffs(call, result.Configs)
		call.Summarize("%s", result.Summary())

		return err
	},
})

func (o *convergeStepOptions) prepare(ctx context.Context, call *ansible.Call) (work converge.Options, saved secretstore.Saved, err error) {
	var provider converge.Provider

	if slices.Contains([]converge.Step{converge.MakeStep, converge.DestroyStep}, o.Step) {
		if o.TerraformDir == "" {
			return work, saved, finding.Failf(finding.InvalidArgument, "the step %s needs terraform_dir", o.Step)
		}

		if provider, err = o.readProvider(ctx, call); err != nil {
			return work, saved, err
		}
	}

	if work, saved, err = o.load(ctx, call); err != nil {
		return work, saved, err
	}

	work.Maintenance, err = o.maintenance(call, converge.Kind)
	work.Provider, work.Maintenance.StopAfterDrain, work.Shape = provider, o.DrainOnly, wave.Options{Size: o.BatchSize}
	work.Upgrade.Stage, work.Upgrade.PowerCycle = o.Stage, o.powerCycle()

	return work, saved, err
}

// create saves the secrets before any machine gets them.
func (o *convergeStepOptions) create(ctx context.Context, call *ansible.Call, work converge.Options) (converge.Result, error) {
	saved, err := o.store(call, work.Folder.Dir).Ensure(ctx, func() (*secrets.Bundle, error) { return secrets.New(work.Folder.Contract) })
	if work.Secrets = saved.Bundle; err != nil || saved.Bundle == nil {
		return converge.Result{}, err
	}

	// Secrets that cannot be read back here would lock every later task out of the new cluster.
	if _, err := o.store(call, work.Folder.Dir).Load(ctx); err != nil {
		return converge.Result{}, err
	}

	// Until its first start, Kubernetes is asked often and briefly.
	o.ConnectTimeout = 2 * time.Second

	return converge.Create(ctx, call.Tracker, work, func() (*cluster.Cluster, error) { return o.connectToOwn(call, saved) })
}

func (o *convergeStepOptions) act(ctx context.Context, call *ansible.Call, work converge.Options, saved secretstore.Saved) (none converge.Result, err error) {
	switch {
	case o.Step == converge.CreateStep:
		return o.create(ctx, call, work)
	case o.Step == converge.MakeStep && o.NewCluster:
		return none, converge.MakeFirstMachines(ctx, call.Tracker, work)
	}

	connected, err := o.connectToOwn(call, saved)
	if err != nil {
		return none, err
	}

	defer connected.Close()

	switch o.Step {
	case converge.MakeStep:
		return none, converge.MakeMachines(ctx, connected, call.Tracker, work)
	case converge.DestroyStep:
		return none, converge.DestroyMachines(ctx, connected, call.Tracker, work)
	case converge.FinishStep, converge.AccessStep:
		if !call.Check {
			converge.WriteAccess(ctx, connected.Talos, call.Tracker, work)
		}

		if o.Step == converge.FinishStep {
			err = converge.Finish(ctx, connected, call.Tracker, work)
		}

		return none, err
	default:
		return o.actOnTargets(ctx, call, connected, work)
	}
}

func (o *convergeStepOptions) actOnTargets(ctx context.Context, call *ansible.Call, connected *cluster.Cluster, work converge.Options) (converge.Result, error) {
	switch {
	case len(o.Targets) == 0:
		return converge.Result{}, finding.Failf(finding.InvalidArgument, "the step %s needs targets", o.Step)
	case o.Step == converge.ForgetStep:
		return converge.Result{}, converge.Forget(ctx, connected, call.Tracker, o.Targets, work)
	case o.Step == converge.JoinStep:
		return converge.Join(ctx, connected, call.Tracker, o.Targets, work)
	}

	targets, err := connected.Resolve(ctx, o.Targets)

	switch {
	case err != nil:
		return converge.Result{}, err
	case o.Step == converge.ReleaseStep:
		return converge.Release(ctx, connected, call.Tracker, targets, work)
	case o.Step == converge.ConfigureStep:
		return converge.Configure(ctx, connected, call.Tracker, targets, work)
	}

	goal, err := upgrade.Request{Version: o.Version, Images: o.Images}.Goal()
	if err != nil {
		return converge.Result{}, err
	}

	return converge.Upgrade(ctx, connected, call.Tracker, targets, work, goal)
}

func (o *convergeStepOptions) restore(ctx context.Context, call *ansible.Call, result *converge.Result) (err error) {
	previous, err := previousConfigs(o.Previous)
	if err != nil {
		return err
	}

	// The configs must go back even if the folder has been edited, which may be why the wave failed.
	o.Digest = ""

	result.Configs, err = restoreConfigs(ctx, call, previous, o.BackupDir, func() (*cluster.Cluster, configure.Options, error) {
		work, saved, err := o.prepare(ctx, call)
		if err != nil {
			return nil, configure.Options{}, err
		}

		change, err := work.Change(previous)
		if err != nil {
			return nil, change, err
		}

		connected, err := o.connectToOwn(call, saved)

		return connected, change, err
	})
	result.Nodes = converge.Outcomes(result.Configs)

	return err
}
