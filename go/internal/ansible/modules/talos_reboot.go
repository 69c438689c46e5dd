package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/maintenance"
)

type rebootModeOptions struct {
	RebootMode string `option:"reboot_mode" default:"default" choices:"default,powercycle" doc:"V(default) uses kexec where the node can. V(powercycle) goes through the firmware."`
}

func (o rebootModeOptions) powerCycle() bool { return o.RebootMode == "powercycle" }

type rebootOptions struct {
	runOptions
	rebootModeOptions

	BootIDs map[string]string `option:"boot_ids" doc:"By node name, the boot to end, as M(daytwo.talos.talos_info) gives it. A node that has left it is not rebooted, which makes the task safe to repeat."`
}

var _ = register(ansible.Module[rebootOptions, maintenance.Result]{
	Name:    "talos_reboot",
	Summary: "Reboot Talos nodes, safely",
	Description: []string{
		"Talos's own reboot neither drains nor looks at etcd. This one takes the lock, guards quorum, drains, and waits for a new boot and a Ready Node.",
		"Each run reboots, except that the rerun of a killed one finishes the reboot that it finds under way instead of starting another.",
		"It needs the role C(os:admin), without which a new boot cannot be told from the old one.",
	},
	Examples: `
- name: Reboot a node through its firmware
  daytwo.talos.talos_reboot:
    nodes: w1
    reboot_mode: powercycle
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *rebootOptions, result *maintenance.Result) error {
		return opts.run(ctx, call, "talos_reboot", result,
			func(connected *cluster.Cluster, _ []cluster.Member, session *maintenance.Options) (maintenance.Planner, error) {
				session.Resume = opts.LockToken != ""

				return maintenance.PlanReboot(connected, opts.powerCycle(), opts.BootIDs), nil
			})
	},
})
