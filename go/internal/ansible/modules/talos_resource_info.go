package modules

import (
	"context"
	"fmt"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

type resourceInfoOptions struct {
	talosAccess
	ansible.PolicyOptions

	Kind        string        `option:"kind" aliases:"type" required:"true" doc:"The kind, by any name that C(talosctl get) takes, such as V(members) or V(disks). V(rd) lists the kinds."`
	ID          string        `option:"resource_id" aliases:"id" doc:"Only the resource with this ID. A node that has none adds nothing to the result."`
	Namespace   string        `option:"namespace" doc:"The namespace, if not the kind's own."`
	Nodes       []string      `option:"nodes" aliases:"node" doc:"The nodes to ask, by address or name. The default is all."`
	ShowSecrets bool          `option:"show_secrets" default:"false" doc:"Whether to return what a sensitive kind holds. Set C(no_log) on such a task."`
	Timeout     time.Duration `option:"timeout" default:"5m" doc:"How long the whole task may take."`
}

type resourceInfoResult struct {
	Resources   []cluster.Resource `json:"resources" doc:"The resources of all nodes, by node and ID."`
	Unreachable []string           `json:"unreachable_nodes" doc:"The nodes that did not answer. That fails the task only if they were named, or if none answered."`
}

var _ = register(ansible.Module[resourceInfoOptions, resourceInfoResult]{
	Name:    "talos_resource_info",
	Summary: "Read any Talos resource",
	Description: []string{
		"Returns what C(talosctl get -o json) prints. Each node says which kinds it has and which are sensitive, so kinds of a newer Talos work too.",
	},
	Added:    release020,
	Notes:    []string{"A sensitive kind needs the role C(os:admin). For a machine config with only its secrets masked, use M(daytwo.talos.talos_config_info)."},
	ReadOnly: true,
	Examples: `
- name: List the disks of a node
  daytwo.talos.talos_resource_info:
    kind: disks
    nodes: w1
  register: disks
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *resourceInfoOptions, result *resourceInfoResult) error {
		opts.reportOnly()
		opts.noWait = true

		connected, members, err := opts.connectTo(ctx, call, opts.Nodes)
		if err != nil {
			return err
		}
		defer connected.Close()

		type answer struct {
			resources []cluster.Resource
			err       error
		}

		var failures []error

		for i, got := range cluster.Each(members, func(member cluster.Member) (got answer) {
			got.resources, got.err = opts.read(ctx, connected.Talos.Node(member.Address))

			return got
		}) {
			if result.Resources = append(result.Resources, got.resources...); got.err == nil {
				continue
			}

			failures = append(failures, got.err)
			tolerated := len(opts.Nodes) == 0 && (talos.Transient(got.err) || finding.Reason(got.err) == unknownKind)

			if !tolerated || len(failures) == len(members) {
				return got.err
			}

			if talos.Transient(got.err) {
				result.Unreachable = append(result.Unreachable, members[i].Name)
			}

			call.Tracker.Report(finding.Finding{Code: finding.Reason(got.err), Severity: finding.Warning, Node: members[i].Name, Message: got.err.Error()})
		}

		for _, each := range result.Resources {
			if opts.ShowSecrets {
				reveal(call, each.Spec)
			}
		}

		call.Summarize("%s.", report.Count(len(result.Resources), "resource"))

		return nil
	},
})

var unknownKind = finding.Define("resource_kind_unknown", "The node has no kind of resource by that name, or several.")

func (o *resourceInfoOptions) read(ctx context.Context, node talos.Node) ([]cluster.Resource, error) {
	kind, err := node.Kind(ctx, o.Kind)
	if err != nil && !talos.Transient(err) && finding.Reason(err) == finding.Unexpected {
		return nil, finding.Failf(unknownKind, "%s: %w. To list the kinds, use kind: rd", node.Address(), err)
	} else if err != nil {
		return nil, err
	}

	resources, err := cluster.Resources(ctx, node, kind, o.Namespace, o.ShowSecrets)

	return slices.DeleteFunc(resources, func(each cluster.Resource) bool { return o.ID != "" && fmt.Sprint(each.Metadata["id"]) != o.ID }), err
}

func reveal(call *ansible.Call, value any) {
	switch value := value.(type) {
	case string:
		call.Reveal(value)
	case []any:
		for _, item := range value {
			reveal(call, item)
		}
	case map[string]any:
		for _, item := range value {
			reveal(call, item)
		}
	}
}
