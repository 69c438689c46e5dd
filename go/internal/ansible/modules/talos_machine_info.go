package modules

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/blank"
)

type machineInfoOptions struct {
	Nodes   []string      `option:"nodes" aliases:"node" required:"true" doc:"The machines' addresses."`
	Wait    time.Duration `option:"wait" default:"0" doc:"How long to wait for a machine that is still starting."`
	Timeout time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type machineInfoResult struct {
	Machines []blank.Machine `json:"machines" doc:"One entry per address, in their order."`
	Table    []string        `json:"table" doc:"Their disks as lines of text."`
}

var _ = register(ansible.Module[machineInfoOptions, machineInfoResult]{
	Name:    "talos_machine_info",
	Summary: "Show the version, disks and links of machines in maintenance mode",
	Description: []string{
		"Reads what you need to describe a new machine in a cluster folder. It needs no credentials and sends none.",
		"For a machine that has a config, use M(daytwo.talos.talos_info).",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: Look at a new machine
  daytwo.talos.talos_machine_info:
    nodes: 192.0.2.22
  register: found
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *machineInfoOptions, result *machineInfoResult) (err error) {
		type reading struct {
			blank.Machine

			err error
		}

		for _, read := range cluster.Each(opts.Nodes, func(node string) (r reading) {
			r.Machine, r.err = inspectBlank(ctx, node, opts.Wait)

			return r
		}) {
			if err = errors.Join(err, read.err); read.err == nil {
				result.Machines, result.Table = append(result.Machines, read.Machine), append(append(result.Table, read.Address), read.DiskTable()...)
			}
		}

		call.Summarize("Read %s in maintenance mode.", report.Count(len(result.Machines), "machine"))

		return err
	},
})

func inspectBlank(ctx context.Context, node string, patience time.Duration) (blank.Machine, error) {
	host, err := address.ParseNode(node)
	if err != nil {
		return blank.Machine{}, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
	}

	if wait.Until(ctx, time.Second, max(patience, time.Millisecond), func(ctx context.Context) (bool, string, error) {
		return talos.InMaintenance(ctx, host), "", nil
	}) != nil {
		return blank.Machine{}, finding.Failf(finding.Unreachable, "%s does not answer in maintenance mode. It is off, or it has a config: then use talos_info", host)
	}

	return blank.Inspect(ctx, host)
}
