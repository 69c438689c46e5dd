package modules

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/configure"
)

type configRestoreOptions struct {
	talosAccess
	ansible.PolicyOptions
	configChangeOptions
	takeDownOptions

	Previous []map[string]any `option:"previous" secret:"true" required:"true" doc:"The C(nodes) that M(daytwo.talos.talos_config_info) returned, with C(show_secrets), before the change."`
	Timeout  time.Duration    `option:"timeout" default:"24h" doc:"How long the whole task may take, for all nodes in turn."`
}

type configRestoreResult struct {
	Nodes    []configure.Outcome `json:"nodes" doc:"One entry per node."`
	Restored []string            `json:"restored" doc:"The nodes that have their previous configs, whether or not that took a change."`
}

var _ = register(ansible.Module[configRestoreOptions, configRestoreResult]{
	Name:    "talos_config_restore",
	Summary: "Give nodes the configs that they had before a change",
	Description: []string{
		"Undoes a failed M(daytwo.talos.talos_config), whose options it takes. Each node gets its previous active and staged configs and its drift baseline, " +
			"with a reboot if that is needed and O(mode) allows it. A second run changes nothing.",
		"A node that holds a config which neither its previous ones nor the change explain is left as it is, as C(config_superseded).",
		"If a node cannot be restored, its previous config is saved in O(backup_dir). Without one it is saved in a temporary folder, " +
			"encrypted for Ansible Vault with a password that the message gives.",
	},
	Added: release020,
	Notes: []string{"Needs the role C(os:admin)."},
	Diff:  true,
	Examples: `
- name: Remember the config
  daytwo.talos.talos_config_info:
    nodes: w1
    show_secrets: true
  register: before
  no_log: true

- name: Undo the patch after a test of your own has failed
  daytwo.talos.talos_config_restore:
    previous: "{{ before.nodes }}"
    patches: [talos/w1.yaml]
`,
	Run: runConfigRestore,
})

func runConfigRestore(ctx context.Context, call *ansible.Call, opts *configRestoreOptions, result *configRestoreResult) error {
	previous, err := previousConfigs(opts.Previous)
	if err != nil {
		return err
	}

	result.Nodes, err = restoreConfigs(ctx, call, previous, opts.BackupDir, func() (*cluster.Cluster, configure.Options, error) {
		request, err := opts.change(nil, call.Check)
		if err == nil {
			request.Maintenance, err = opts.maintenance(call, "talos_config_restore")
		}

		if err != nil {
			return nil, request, err
		}

		connected, err := opts.connect(call)

		return connected, request, err
	})

	for _, node := range result.Nodes {
		if node.Status == maintenance.Done || node.Status == maintenance.Unchanged {
			result.Restored = append(result.Restored, node.Name)
		}
	}

	return err
}

// restoreConfigs undoes the change that open describes. No failure may lose the configs, which the caller has only in memory.
func restoreConfigs(
	ctx context.Context, call *ansible.Call, previous map[string]machineconfig.State, backupDir string, open func() (*cluster.Cluster, configure.Options, error),
) ([]configure.Outcome, error) {
	call.Tracker.Policy = configure.RestorePolicy(call.Tracker.Policy)
	names := slices.Sorted(maps.Keys(previous))

	connected, request, err := open()
	if connected != nil {
		defer connected.Close()
	}

	var members []cluster.Member
	if err == nil {
		members, err = connected.Resolve(ctx, names)
	}

	if err != nil {
		var failures []error
		for _, name := range names {
			failures = append(failures, configure.NotRestoredError(name, previous[name], configure.Options{Check: call.Check, BackupDir: backupDir}, err))
		}

		return nil, errors.Join(failures...)
	}

	outcomes, err := configure.Restore(ctx, connected, call.Tracker, members, previous, request)
	addConfigDiffs(call, outcomes)

	switch {
	case call.Check:
		call.Summarize("Would restore %s.", finding.Names(names))
	case len(members) == 1:
		call.Summarize("%s was restored. It has its previous config again.", members[0].Name)
	default:
		call.Summarize("%s were restored. They have their previous configs again.", finding.Names(cluster.Names(members)))
	}

	return outcomes, err
}

func previousConfigs(entries []map[string]any) (map[string]machineconfig.State, error) {
	states := map[string]machineconfig.State{}

	for _, entry := range entries {
		name, _ := entry["name"].(string)
		if name == "" || entry["config"] == nil {
			return nil, finding.Failf(finding.InvalidArgument, "previous: each entry needs a name and a config, as talos_config_info returns them")
		}

		var state machineconfig.State

		state.OnTrial, _ = entry["on_trial"].(bool)

		for key, config := range map[string]**document.Config{"config": &state.Active, "saved_config": &state.Saved} {
			if entry[key] == nil || entry[key] == "" {
				continue
			}

			source, err := document.SourceOfData("the previous config of "+name, entry[key])
			if err == nil {
				*config, err = configure.LoadWhole(source)
			}

			if err != nil {
				return nil, err
			}
		}

		if state.Active == nil {
			return nil, finding.Failf(finding.InvalidArgument, "previous: the config of %s is empty", name)
		}

		states[name] = state
	}

	return states, nil
}
