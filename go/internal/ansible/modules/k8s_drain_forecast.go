package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/k8s/drain"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/k8s/kubenode"
)

type drainForecastOptions struct {
	kubeAccess
	ansible.PolicyOptions
	standaloneDrainOptions

	Nodes          []string      `option:"nodes" aliases:"node,name" doc:"Names or addresses of the nodes. The default is every node."`
	CheckAdmission bool          `option:"check_admission" default:"true" doc:"Ask the API server, with one dry run per workload, whether it would admit the replacements. A drain always does."`
	Timeout        time.Duration `option:"timeout" default:"5m" doc:"How long the whole task may take."`
}

type drainForecastResult struct {
	Drainable bool            `json:"drainable" doc:"Whether no node has a blocker."`
	Nodes     []forecast.Node `json:"nodes" doc:"One entry per node, in order of name."`
}

var _ = register(ansible.Module[drainForecastOptions, drainForecastResult]{
	Name:    "k8s_drain_forecast",
	Summary: "Tell what draining each node in turn would do",
	Description: []string{
		"Gives, for each node, the forecast that M(daytwo.talos.k8s_safe_drain) makes before it cordons: what would block the drain, and what becomes of each pod.",
		"Each node is judged alone, on the cluster as it is now. To judge a batch, run M(daytwo.talos.k8s_safe_drain) on it in check mode.",
		"A blocker does not fail the task: test RV(drainable).",
	},
	ReadOnly: true,
	Examples: `
- name: Forecast the reboot of every node
  daytwo.talos.k8s_drain_forecast:
    delete_options:
      delete_emptydir_data: true
  register: outlook
  failed_when: not outlook.drainable
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *drainForecastOptions, result *drainForecastResult) error {
		opts.reportOnly()

		// Nearly every node has a DaemonSet's pod, so refusing those would say nothing.
		options, err := opts.options(forecast.Options{IgnoreDaemonSets: true, Timeout: defaultDrainTimeout, Policy: call.Tracker.Policy}, true)
		if err != nil {
			return err
		}

		client, err := opts.connect(ctx, call)
		if err != nil {
			return err
		}

		names, err := kubenode.Names(ctx, client, opts.Nodes)
		if err != nil {
			return err
		}

		snapshot, err := drain.LoadSnapshot(ctx, client, names)
		if err != nil {
			return err
		}

		if len(names) == 0 {
			names = snapshot.Names()
		}

		if opts.CheckAdmission {
			if err := snapshot.Probe(ctx, client, names, options.Options); err != nil {
				return err
			}
		}

		result.Nodes = snapshot.Each(names, options.Options)
		drainable := 0

		for _, node := range result.Nodes {
			call.Tracker.Report(node.Findings...)

			if node.Drainable {
				drainable++
			}
		}

		result.Drainable = drainable == len(result.Nodes)
		call.Summarize("%d of %d nodes can be drained.", drainable, len(result.Nodes))

		return nil
	},
})
