package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/ops/replacement"
)

type replaceNodeOptions struct {
	replacementOptions

	Step         string         `option:"step" default:"assess" choices:"assess,take_out,recreate,boot,join,finish" doc:"The step to make. All but V(assess) need O(lock_token), from a lock taken for the operation V(replace_node) with the node's name as its target."`
	DrainOnly    bool           `option:"drain_only" default:"false" added:"0.2.0" doc:"For V(take_out): make every check and drain the node, then stop. The same task without it goes on from there."`
	BootWait     time.Duration  `option:"boot_wait" default:"5m" doc:"After a run was cut off while it recreated the machine, how long V(assess) and V(recreate) wait for that machine to answer before another is made."`
	HasConfig    bool           `option:"has_config" default:"true" doc:"Whether the caller has a config for a machine in maintenance mode. If not, the replacement stops at such a machine after a recreation was cut off, since nothing would configure it."`
	WorkloadWait time.Duration  `option:"workload_wait" default:"5m" doc:"How long V(finish) waits for the disrupted workloads before it warns of them."`
	Evidence     map[string]any `option:"evidence" doc:"Facts to keep for the report, such as the snapshot and the plan. They are stored in a ConfigMap, so give no secrets."`
	Dest         string         `option:"dest" path:"true" doc:"Where V(finish) writes the report, as JSON and as HTML. If it ends in a slash, the files are named after the node and the time."`
	Timeout      time.Duration  `option:"timeout" default:"30m" doc:"How long the step may take."`
}

var _ = register(ansible.Module[replaceNodeOptions, replacement.Result]{
	Name:    "talos_replace_node",
	Summary: "Make one step of a node's replacement",
	Description: []string{
		"These are the steps of the role C(replace_node), in their order. " +
			"Each one stops if etcd has lost its quorum, or another control plane or storage node has failed.",
		"V(assess) writes nothing. It makes every check, and says what is needed next. " +
			"V(take_out) is M(daytwo.talos.talos_remove_node), after noting which machine is the old one.",
		"V(recreate) checks the cluster once more. With O(terraform_dir) it then plans, checks and applies, holding the lock throughout. " +
			"Without, the caller makes the machine anew, but only if the step returns V(recreate) as C(next). " +
			"V(boot) waits for a new machine to answer, and says whether it needs a config.",
		"V(join) waits for the same name, address and role, a Ready Node, and on the control plane a voter. V(finish) writes the evidence.",
	},
	Notes: []string{"Only V(take_out) and an apply report a change. The other steps keep the record, and wait."},
	Examples: `
- name: See whether w2 could be replaced now
  daytwo.talos.talos_replace_node:
    node: w2
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *replaceNodeOptions, result *replacement.Result) error {
		if opts.Step != "assess" && opts.LockToken == "" && !call.Check {
			return finding.Failf(finding.InvalidArgument, "the step %s needs lock_token. The role replace_node sees to that", opts.Step)
		}

		request := replacement.Options{
			BootWait: opts.BootWait, NoConfig: !opts.HasConfig, WorkloadWait: opts.WorkloadWait, Evidence: opts.Evidence, Report: opts.Dest,
		}
		request.StopAfterDrain = opts.DrainOnly

		return opts.withRun(ctx, call, request, func(run *replacement.Run) error {
			err := map[string]func(context.Context) error{
				"assess": run.Assess, "take_out": run.TakeOut, "recreate": run.Recreate, "boot": run.Boot, "join": run.Join, "finish": run.Finish,
			}[opts.Step](ctx)
			*result = run.Result

			return err
		})
	},
})
