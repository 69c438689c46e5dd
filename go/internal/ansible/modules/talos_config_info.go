package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

type configInfoOptions struct {
	talosAccess
	ansible.PolicyOptions

	Nodes       []string      `option:"nodes" aliases:"node" doc:"Addresses or Kubernetes names of the nodes. The default is every node of the cluster."`
	Staged      bool          `option:"staged" doc:"Read the config that the node would boot with, instead of the one that it runs."`
	ShowSecrets bool          `option:"show_secrets" doc:"Return the exact text, secrets included. Set C(no_log) on the task."`
	Dest        string        `option:"dest" path:"true" doc:"Write the exact bytes here, with mode 0600. A folder that exists, or a path that ends in a slash, gets a file per node, named after it."`
	Timeout     time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type configInfo struct {
	Name          string            `json:"name" doc:"The Kubernetes node name."`
	Config        string            `json:"config" doc:"The config as YAML text. Secrets are masked, and so are the values of kinds and fields that the collection does not know."`
	SavedConfig   string            `json:"saved_config" doc:"The config that the node would boot with, if that is not the active one. It is masked in the same way."`
	Documents     []string          `json:"documents" doc:"The kind and name of each document."`
	Staged        bool              `json:"staged" doc:"Whether another config waits for the next boot."`
	StagedChanges []document.Change `json:"staged_changes" doc:"How that config differs from the active one."`
	OnTrial       bool              `json:"on_trial" doc:"Whether the active config was applied in try mode and may still revert."`
	Dest          string            `json:"dest" doc:"The file that holds the config."`
}

type configInfoResult struct {
	Nodes []configInfo `json:"nodes" doc:"One entry per node."`
}

var _ = register(ansible.Module[configInfoOptions, configInfoResult]{
	Name:    "talos_config_info",
	Summary: "Read or back up the machine configs of nodes",
	Description: []string{
		"Returns each node's config with its secrets masked, and says whether another is staged. It works on configs of any Talos version.",
		"With O(dest) it writes the exact bytes, which M(daytwo.talos.talos_config) takes as its C(src). It reports a change only if a file changed.",
	},
	Notes: []string{"Needs the role C(os:admin)."},
	Examples: `
- name: Back up every node's config
  daytwo.talos.talos_config_info:
    dest: backups/

- name: Read one node's config, masked
  daytwo.talos.talos_config_info:
    nodes: w1
  register: live
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *configInfoOptions, result *configInfoResult) error {
		opts.reportOnly()

		connected, members, err := opts.connectTo(ctx, call, opts.Nodes)
		if err != nil {
			return err
		}

		defer connected.Close()

		if err := connected.Talos.RequireAdmin("Reading a machine config"); err != nil {
			return err
		}

		if opts.Dest != "" && len(members) > 1 && !isFolder(opts.Dest) {
			return finding.Failf(finding.InvalidArgument, "dest must be a folder for %d nodes: end it with a slash", len(members))
		}

		for _, member := range members {
			info, err := opts.read(ctx, call, connected, member)
			if err != nil {
				return err
			}

			result.Nodes = append(result.Nodes, info)
		}

		call.Summarize("Read the config of %s.", finding.Names(cluster.Names(members)))

		return nil
	},
})

func (o *configInfoOptions) read(ctx context.Context, call *ansible.Call, connected *cluster.Cluster, member cluster.Member) (configInfo, error) {
	state, err := machineconfig.Read(ctx, connected.Talos.Node(member.Address))
	if err != nil {
		return configInfo{}, machineconfig.ExplainSilence(ctx, member.Address, err)
	}

	info, config := configInfo{Name: member.Name, Staged: state.Staged(), OnTrial: state.OnTrial}, state.Active

	if o.Staged {
		config = state.Next()
	}

	if info.Staged {
		info.StagedChanges = document.Diff(state.Active, state.Saved)
	}

	for _, id := range config.IDs() {
		info.Documents = append(info.Documents, id.String())
	}

	if state.Saved != nil {
		if info.SavedConfig, err = o.show(call, state.Saved); err != nil {
			return info, err
		}
	}

	if info.Config, err = o.show(call, config); err != nil || o.Dest == "" {
		return info, err
	}

	exact, err := config.Bytes()
	if err != nil {
		return info, err
	}

	info.Dest = fileIn(o.Dest, member.Name+".yaml")

	changed, err := atomicfile.Ensure(info.Dest, exact, call.Check)
	if changed {
		call.Tracker.MarkChanged()
	}

	return info, err
}

func (o *configInfoOptions) show(call *ansible.Call, config *document.Config) (string, error) {
	if !o.ShowSecrets {
		config = config.Masked()
	}

	text, err := config.Bytes()

	// Masking by value would also take out the certificates that the config shares with our credentials.
	call.Reveal(string(text))

	return string(text), err
}
