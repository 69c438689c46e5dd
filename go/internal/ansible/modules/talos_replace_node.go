package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/ops/replacement"
)

type replaceNodeOptions struct {
	takeOutOptions

	Node         string         `option:"node" aliases:"name,nodes" required:"true" doc:"The node's Kubernetes name or address."`
	Step         string         `option:"step" default:"assess" choices:"assess,take_out,recreate,boot,join,finish" doc:"The step to make. All but V(assess) need O(lock_token), from a lock taken for the operation V(replace_node) with the node's name as its target."`
	StartOver    bool           `option:"start_over" default:"false" doc:"For V(assess) and V(take_out): take out whatever stands in the node's place now, even a replacement, instead of resuming."`
	MinAge       time.Duration  `option:"min_age" default:"1h" doc:"A Ready node that was replaced less than this long ago is left alone, so that a job that is run twice replaces it once."`
	BootWait     time.Duration  `option:"boot_wait" default:"5m" doc:"After a run was cut off while it recreated the machine, how long V(assess) waits for that machine to answer before it asks for another."`
	HasConfig    bool           `option:"has_config" default:"true" doc:"Whether the caller has a config for a machine in maintenance mode. If not, V(assess) stops at such a machine after a recreation was cut off, since nothing would configure it."`
	WorkloadWait time.Duration  `option:"workload_wait" default:"5m" doc:"How long V(finish) waits for the disrupted workloads before it warns of them."`
	Evidence     map[string]any `option:"evidence" doc:"Facts to keep for the report, such as the snapshot and the plan. They are stored in a ConfigMap, so give no secrets."`
	Dest         string         `option:"dest" path:"true" doc:"Where V(finish) writes the report, as JSON and as HTML. If it ends in a slash, the files are named after the node and the time."`
	Timeout      time.Duration  `option:"timeout" default:"30m" doc:"How long the step may take."`
}

var _ = register(ansible.Module[replaceNodeOptions, replacement.Result]{
	Name:    "talos_replace_node",
	Summary: "Make one step of a node's replacement",
	Description: []string{
		"These are the steps of the role C(replace_node), which makes the machine anew between V(recreate) and V(boot). " +
			"Each one stops if etcd has lost its quorum, or another control plane or storage node has failed.",
		"V(assess) writes nothing. It makes every check, and says what is needed next. " +
			"V(take_out) is M(daytwo.talos.talos_remove_node), after noting which machine is the old one.",
		"V(recreate) is the last look before the machine is destroyed, which may be done only if it returns V(recreate) as C(next). " +
			"V(boot) waits for a new machine to answer, and says whether it needs a config.",
		"V(join) waits for the same name, address and role, a Ready Node, and on the control plane a voter. V(finish) writes the evidence.",
	},
	Notes: []string{"Only V(take_out) reports a change. The other steps keep the record, and wait."},
	Examples: `
- name: See whether w2 could be replaced now
  daytwo.talos.talos_replace_node:
    node: w2
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *replaceNodeOptions, result *replacement.Result) error {
		if opts.Step != "assess" && opts.LockToken == "" && !call.Check {
			return finding.Failf(finding.InvalidArgument, "the step %s needs lock_token. The role replace_node sees to that", opts.Step)
		}

		// The node comes back, so pods with nowhere else to go may wait for it.
		takeOut, err := opts.takeOut(call, replacement.Kind, forecast.Reboot)
		if err != nil {
			return err
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		run, err := replacement.Open(ctx, connected, call.Tracker, replacement.Options{
			Options: takeOut, Node: opts.Node, StartOver: opts.StartOver, MinAge: opts.MinAge,
			BootWait: opts.BootWait, NoConfig: !opts.HasConfig, WorkloadWait: opts.WorkloadWait, Evidence: opts.Evidence, Report: opts.Dest,
		})
		if err == nil {
			err = map[string]func(context.Context) error{
				"assess": run.Assess, "take_out": run.TakeOut, "recreate": run.Recreate, "boot": run.Boot, "join": run.Join, "finish": run.Finish,
			}[opts.Step](ctx)
		}

		*result = run.Result
		call.Summarize("%s (%s, %s). Next: %s.", result.Name, result.Role, result.Address, result.Next)

		return err
	},
})
