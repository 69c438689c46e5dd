package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/k8supgrade"
)

type k8sPlanOptions struct {
	talosAccess
	ansible.PolicyOptions
	k8sGoalOptions

	Skip    []string      `option:"skip" doc:"Workers to leave on their version, by address or name."`
	Timeout time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take. It waits only for nodes that an earlier run left rebooting."`
}

// k8sPlanResult is a plan that moves Kubernetes.
type k8sPlanResult struct {
	maintenance.Plan

	From     string `json:"from_version" doc:"The oldest Kubernetes version that any component is on."`
	Version  string `json:"version" doc:"The Kubernetes version to end on."`
	UpToDate bool   `json:"up_to_date" doc:"Whether Kubernetes and its manifests need nothing."`
}

var _ = register(ansible.Module[k8sPlanOptions, k8sPlanResult]{
	Name:    "talos_k8s_upgrade_plan",
	Summary: "Plan a Kubernetes upgrade",
	Description: []string{
		"Makes every check of M(daytwo.talos.talos_k8s_upgrade), and returns the plan as one wave for each minor.",
		"It fails on a blocker, and returns the plan even then. It changes nothing and fetches nothing.",
	},
	Added:    release020,
	ReadOnly: true,
	Diff:     true,
	Examples: `
- name: Plan the upgrade
  daytwo.talos.talos_k8s_upgrade_plan:
    version: v1.34.3
  register: plan
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *k8sPlanOptions, result *k8sPlanResult) error {
		work, err := opts.work(call, opts.Skip)
		if err != nil {
			return err
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		plan, detail, err := k8supgrade.Preview(ctx, connected, call.Tracker, work)
		*result = k8sPlanResult{Plan: plan, From: detail.From, Version: detail.Version, UpToDate: detail.UpToDate}
		showKubernetesDiff(call, detail)
		call.Summarize("Waves to Kubernetes %s: %d.", opts.Version, plan.Waves)

		return err
	},
})
