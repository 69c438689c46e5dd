package modules

import (
	"cmp"
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/maintenance/status"
)

type statusOptions struct {
	talosAccess
	ansible.PolicyOptions
}

type statusResult struct {
	status.Status

	Next  []status.Advice `json:"next" doc:"How to go on. Empty if there is nothing to see to."`
	Table []string        `json:"table" doc:"The status as lines of text."`
}

var _ = register(ansible.Module[statusOptions, statusResult]{
	Name:    "talos_status",
	Summary: "Say where a cluster's maintenance stands",
	Description: []string{
		"Reads what is half done, who holds the lock, which nodes are in flight, the versions and the cordons, and says how to go on.",
		"It waits for nothing, and answers within O(connect_timeout), which is 20 seconds here unless it is set. " +
			"A dead node, or Kubernetes being down, is part of the answer. The task fails only if no node can be listed.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: See where the cluster stands
  daytwo.talos.talos_status:
  register: cluster

- name: Go on only if no maintenance is under way or half done
  ansible.builtin.assert:
    that: cluster.idle
    fail_msg: "{{ cluster.msg }}"
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *statusOptions, result *statusResult) error {
		opts.ConnectTimeout = cmp.Or(opts.ConnectTimeout, status.DefaultTimeout)
		opts.noWait = true

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		if result.Status, err = status.Observe(ctx, connected, opts.ConnectTimeout); err != nil {
			return err
		}

		result.Next = result.Status.Next(call.Caller)
		result.Table = result.Status.Table(result.Next, time.Now())
		call.Summarize("%s", result.Headline())

		return nil
	},
})
