package modules

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
	"daytwo.talos/internal/cluster/machineconfig"
)

type logsOptions struct {
	talosAccess
	ansible.PolicyOptions

	Nodes    []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes."`
	Services []string      `option:"services" aliases:"service" doc:"Talos services whose logs to read, such as V(kubelet), V(etcd) or V(controller-runtime)."`
	Kernel   bool          `option:"kernel" aliases:"dmesg" default:"false" doc:"Whether to read the kernel log."`
	Files    []string      `option:"files" aliases:"file" doc:"Absolute paths of text files on the node. This needs the role C(os:admin)."`
	Lines    int           `option:"lines" aliases:"tail" default:"100" doc:"How many lines to return from the end of each, 10000 at most."`
	Diagnose *bool         `option:"diagnose" doc:"Whether to add the node's last events, unmet conditions, and failing services with their logs. The default is to do so when nothing else is asked for."`
	Timeout  time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type logEntry struct {
	Node      string   `json:"node" doc:"The node's name."`
	Kind      string   `json:"kind" doc:"V(service), V(kernel) or V(file)."`
	Name      string   `json:"name" doc:"The service's name or the file's path."`
	Lines     []string `json:"lines" doc:"The last lines, oldest first."`
	Truncated bool     `json:"truncated" doc:"Whether earlier lines were left out."`
}

type logsResult struct {
	Logs      []logEntry        `json:"logs" doc:"One entry for each node and each log or file that could be read."`
	Diagnoses []diagnose.Report `json:"diagnoses" doc:"Each node's own account of its state, under O(diagnose)."`
}

var _ = register(ansible.Module[logsOptions, logsResult]{
	Name:    "talos_logs",
	Summary: "Read logs and files from Talos nodes, or ask what is wrong with them",
	Description: []string{
		"Returns the end of service logs, the kernel log and text files. With none of them asked for, it returns what a failed upgrade shows: " +
			"the node's last events, unmet conditions and failing services.",
		"It works while Kubernetes is down.",
	},
	Notes: []string{
		"Whatever has the shape of a key, a token or a password is hidden, and with C(os:admin) so is each secret value of the node's config. Machine configs, Talos's folders of secrets and binary files are refused.",
		"Lines are cut at 2000 bytes, and each log at 1 MiB.",
	},
	ReadOnly: true,
	Examples: `
- name: Ask a node why it is not ready
  daytwo.talos.talos_logs:
    node: 192.0.2.21
  register: why

- name: Read the kubelet's log and the kernel's command line
  daytwo.talos.talos_logs:
    node: w1
    services: [kubelet]
    files: [/proc/cmdline]
    lines: 50
  register: read
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *logsOptions, result *logsResult) error {
		if err := opts.validate(); err != nil {
			return err
		}

		opts.reportOnly()

		connected, members, err := opts.connectTo(ctx, call, opts.Nodes)
		if err != nil {
			return err
		}

		defer connected.Close()

		var failures []error

		for _, read := range cluster.Each(members, func(member cluster.Member) nodeLogs {
			maskConfig(ctx, call, connected, member)

			return opts.read(ctx, member.Name, connected.Talos.Node(member.Address))
		}) {
			result.Logs, result.Diagnoses = append(result.Logs, read.Logs...), append(result.Diagnoses, read.Diagnoses...)
			failures = append(failures, read.failures...)
		}

		summary := fmt.Sprintf("Read %d logs and files from %s.", len(result.Logs), finding.Names(cluster.Names(members)))
		if len(result.Logs) == 0 && len(result.Diagnoses) == 1 {
			summary = members[0].Name + ":\n" + result.Diagnoses[0].String()
		}

		call.Summarize("%s", summary)

		return errors.Join(failures...)
	},
})

// maskConfig hides the secrets that have no telling shape. Whoever cannot read the config gets the logs all the same.
func maskConfig(ctx context.Context, call *ansible.Call, connected *cluster.Cluster, member cluster.Member) {
	// A shorter value, such as true, is more likely an ordinary word.
	const shortest = 8

	if connected.Talos.RequireAdmin("") != nil {
		return
	}

	if state, err := machineconfig.Read(ctx, connected.Talos.Node(member.Address)); err == nil {
		secrets := append(state.Active.Secrets(), state.Next().Secrets()...)
		call.Mask(slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortest })...)
	}
}

func (o *logsOptions) validate() error {
	if o.Lines < 1 || o.Lines > diagnose.MostLines {
		return finding.Failf(finding.InvalidArgument, "lines must be between 1 and %d, not %d", diagnose.MostLines, o.Lines)
	}

	for _, file := range o.Files {
		if !path.IsAbs(file) {
			return finding.Failf(finding.InvalidArgument, "files: %q is not an absolute path on the node", file)
		}
	}

	return nil
}

func (o *logsOptions) diagnoses() bool {
	if o.Diagnose != nil {
		return *o.Diagnose
	}

	return len(o.Services)+len(o.Files) == 0 && !o.Kernel
}

type nodeLogs struct {
	logsResult

	failures []error
}

// read goes on after a failure, since the rest may explain it.
func (o *logsOptions) read(ctx context.Context, name string, node talos.Node) (read nodeLogs) {
	keep := func(kind, source string, tail diagnose.Tail, err error) {
		if err != nil {
			read.failures = append(read.failures, fmt.Errorf("%s: %w", name, err))
		} else {
			read.Logs = append(read.Logs, logEntry{Node: name, Kind: kind, Name: source, Lines: tail.Lines, Truncated: tail.Truncated})
		}
	}

	for _, service := range o.Services {
		tail, err := diagnose.ServiceLog(ctx, node, service, o.Lines)
		keep("service", service, tail, err)
	}

	if o.Kernel {
		tail, err := diagnose.KernelLog(ctx, node, o.Lines)
		keep("kernel", "", tail, err)
	}

	for _, file := range o.Files {
		tail, err := diagnose.File(ctx, node, file, o.Lines)
		keep("file", file, tail, err)
	}

	if o.diagnoses() {
		report := diagnose.Node(ctx, node)
		if read.Diagnoses = append(read.Diagnoses, report); !report.Reachable {
			read.failures = append(read.failures, finding.Failf(finding.Unreachable, "%s: %s", name, report.Errors[0]))
		}
	}

	return read
}
