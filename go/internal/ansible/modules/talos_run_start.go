package modules

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/hosts"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/converge"
)

type runStartOptions struct {
	talosAccess
	ansible.PolicyOptions

	Settings  map[string]any `option:"settings" required:"true" doc:"The role's settings, as its C(vars/main.yml) arranges its variables."`
	Variables []string       `option:"variables" doc:"The names of the variables that are set, among which to look for misspelt ones."`
	Hosts     []hosts.Host   `option:"hosts" doc:"The hosts that the role is running on, and those around them."`
}

type runStartResult struct {
	rolesettings.Merged
	rolesettings.Choice

	Cluster string   `json:"cluster" doc:"The cluster's name."`
	Table   []string `json:"table" doc:"The cluster, its endpoints, where the credentials came from, and the nodes that the hosts select."`
}

var _ = register(ansible.Module[runStartOptions, runStartResult]{
	Name:    "talos_run_start",
	Summary: "Check a role's variables, and find the nodes that its hosts stand for",
	Description: []string{
		"Every role starts with it, so that a mistake in a variable is found before the lock is taken. Playbooks have no need to call it.",
	},
	Added:    release020,
	ReadOnly: true,
	Examples: `
- name: Check the variables of a reboot
  daytwo.talos.talos_run_start:
    settings:
      role: rolling_reboot
      gates:
        soak: 5m
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *runStartOptions, result *runStartResult) error {
		name, _ := opts.Settings["role"].(string)

		role, known := roles[name]
		if !known {
			return finding.Failf(finding.InvalidArgument, "settings: there is no role %q", name)
		}

		settings, err := role.Decode(opts.Settings)
		if err != nil {
			return err
		}

		result.Merged = rolesettings.Merge(settings)
		call.Tracker.Policy = finding.Policy{Accept: result.Policy["accept"], Refuse: result.Policy["refuse"]}

		if err := call.Tracker.Judge("Nothing was changed.", role.Unknown(opts.Variables)...); err != nil {
			return err
		}

		if err := rolesettings.Check(settings, call.Check); err != nil {
			return err
		}

		return opts.start(ctx, call, settings, result)
	},
})

func (o *runStartOptions) start(ctx context.Context, call *ansible.Call, settings ansible.Settings, result *runStartResult) error {
	// A check of a cluster that does not run Talos has no talosconfig.
	if _, optional := settings.Role.Variable(rolesettings.Request, "talos"); optional && !ansible.Setting[bool](settings, rolesettings.Request, "talos") {
		return nil
	}

	if o.plansFromFolder() {
		return o.startFromFolder(ctx, call, settings, result)
	}

	connected, err := o.connect(call)
	if err != nil {
		return err
	}

	defer connected.Close()

	origin := briefOrigin(ctx, connected)
	result.Cluster, result.Table = origin.Name, []string{origin.String()}

	// These take the whole cluster whatever the hosts are, and its nodes may not be there to list.
	if o.switchesPower() {
		result.Cluster = cmp.Or(result.Cluster, connected.Talos.ContextName())

		return nil
	}

	// A node can answer for itself when no endpoint does.
	for _, host := range o.Hosts {
		if host.Kind == hosts.Node && host.Place == hosts.Batch && len(connected.Talos.Endpoints()) == 0 {
			connected.Talos.AddFallbacks(host.Address)
		}
	}

	result.Choice, err = rolesettings.Choose(settings, o.Hosts, func() ([]cluster.Member, error) { return connected.Members(ctx) })
	if err != nil {
		return err
	}

	skipped := cluster.Selection{Skip: result.Selection["skip"], SkipSelector: ansible.Setting[string](settings, rolesettings.Selection, "skip_selector")}
	result.Policy["accept"] = append(result.Policy["accept"], acceptSkipped(ctx, connected, skipped)...)

	switch {
	case result.Idle:
		result.Table = append(result.Table, "These hosts leave no node to work on.")
	case len(result.Selection["nodes"]) > 0:
		result.Table = append(result.Table, "The hosts select "+finding.Names(result.Selection["nodes"])+".")
	}

	call.Summarize("%s", strings.Join(result.Table, "\n"))

	return call.Tracker.Judge("Nothing was changed.", result.Findings...)
}

// plansFromFolder reports whether the role's cluster is the one that a folder describes, which may not exist yet.
func (o *runStartOptions) plansFromFolder() bool {
	return o.Settings["role"] == converge.Kind || o.Settings["role"] == converge.AddKind
}

// switchesPower reports whether the role's cluster may be off.
func (o *runStartOptions) switchesPower() bool {
	return o.Settings["role"] == startCluster || o.Settings["role"] == shutdownCluster
}

// Verify leaves the name of such a cluster to its plan.
func (o *runStartOptions) Verify(ctx context.Context, call *ansible.Call) error {
	if o.plansFromFolder() {
		return nil
	}

	if o.switchesPower() {
		return o.verifyIfOn(ctx, call)
	}

	return o.talosAccess.Verify(ctx, call)
}

// startFromFolder matches the play's hosts with the folder's nodes. It dials only to see which of the skipped nodes are down.
func (o *runStartOptions) startFromFolder(ctx context.Context, call *ansible.Call, settings ansible.Settings, result *runStartResult) error {
	source, err := folderSource(ctx, call, o.ClusterDir, o.ClusterData)
	if err != nil {
		return err
	}

	// Its mistakes are for the plan to report, which may have more of the nodes.
	described, notDescribed := folder.Describe(source)

	if result.Cluster = filepath.Base(source.Dir); notDescribed == nil {
		result.Cluster = described.Name
	}

	result.Choice, err = rolesettings.Choose(settings, o.Hosts, func() ([]cluster.Member, error) {
		if notDescribed != nil {
			return nil, notDescribed
		}

		return membersOf(described.Nodes), nil
	})
	if err != nil {
		return err
	}

	if len(result.Selection["skip"]) > 0 && o.hasCredentials(call) {
		if connected, err := o.connect(call); err == nil {
			defer connected.Close()

			result.Policy["accept"] = append(result.Policy["accept"], acceptSkipped(ctx, connected, cluster.Selection{Skip: result.Selection["skip"]})...)
		}
	}

	result.Table = []string{"Cluster " + result.Cluster + ", as " + source.Dir + " describes it."}
	call.Summarize("%s", result.Table[0])

	return call.Tracker.Judge("Nothing was changed.", result.Findings...)
}

// acceptSkipped lets every task of the run go on without the skipped nodes that are down.
func acceptSkipped(ctx context.Context, connected *cluster.Cluster, skipped cluster.Selection) []string {
	if len(skipped.Skip) == 0 && skipped.SkipSelector == "" {
		return nil
	}

	// A cluster that does not answer is left to the plan.
	listing, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()

	members, _ := connected.Members(listing)

	return maintenance.AcceptSkipped(ctx, connected, members, skipped)
}

// briefOrigin leaves a cluster that does not answer to the next task, which may know other ways to it.
func briefOrigin(ctx context.Context, connected *cluster.Cluster) cluster.Origin {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()

	origin, _ := connected.Origin(ctx)

	return origin
}
