package modules

import (
	"context"
	"strings"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance"
)

type wavePlanOptions struct {
	talosAccess
	ansible.PolicyOptions
	evacuationOptions

	Waves   []any         `option:"waves" doc:"The waves of a pass that are yet to do, as a planner or this module returned them."`
	Timeout time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[wavePlanOptions, maintenance.Regrouped]{
	Name:    "talos_wave_plan",
	Summary: "Plan the remaining waves of a roll again",
	Description: []string{
		"With C(batch_size: auto), the roles call it before each wave of workers. It keeps the waves unless the cluster no longer allows them, or now allows fewer.",
		"It only groups the nodes. The module that does a wave makes every check.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: Plan the waves again that the cluster was left to shape
  daytwo.talos.talos_wave_plan:
    waves: "{{ plan.hops[0].waves | selectattr('replan') }}"
  register: rest
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *wavePlanOptions, result *maintenance.Regrouped) error {
		if err := recast(opts.Waves, &result.Waves); err != nil {
			return finding.Failf(finding.InvalidArgument, "waves must be those of a plan: %w", err)
		}

		session, err := opts.maintenance(call, "talos_wave_plan")
		if err != nil || len(result.Waves) == 0 {
			return err
		}

		opts.readAhead = forecast.Reads()

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		client, err := connected.Kube(ctx)
		if err != nil {
			return err
		}

		session.Drain.Policy = call.Tracker.Policy

		if *result, err = maintenance.Regroup(ctx, client, result.Waves, session.Drain.Options); err == nil && result.Differs {
			call.Tracker.Announcef("%s", strings.Join(append([]string{"planned again: " + report.Count(len(result.Waves), "wave") + " to go"}, result.Limits...), "; "))
		}

		return err
	},
})
