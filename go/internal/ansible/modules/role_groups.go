package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/docgen"
	"daytwo.talos/internal/ansible/modules/rolesettings"
	"daytwo.talos/internal/maintenance/wave"
)

const release020 = "0.2.0"

var roles = map[string]ansible.Role{}

// declare is called as `var _ = declare(...)`, so that there is no list to keep up.
func declare(role ansible.Role) ansible.Role {
	// A look at a cluster is no run to tell of.
	if role.Name != "status" {
		role.Groups = append(role.Groups, notifyGroup)
	}

	if _, hasWaves := role.Variable(rolesettings.Hooks, "hooks"); hasWaves {
		role.Groups = append(role.Groups, silenceGroup)
	}

	roles[role.Name] = role

	return role
}

// Collection is all that the collection's generated files are made from.
func Collection() docgen.Collection {
	collection := docgen.Collection{
		Modules: registry,
		Fragments: []ansible.Group{
			ansible.GroupOf[talosAccess]("talos_access"), ansible.GroupOf[kubeAccess]("k8s_access"), ansible.GroupOf[ansible.PolicyOptions]("policy"),
			ansible.GroupOf[lockOptions]("lock"), ansible.GroupOf[drainOptions]("drain"), ansible.GroupOf[evacuationOptions]("reboot").Only("drain", "owner", "reboot_timeout"),
			ansible.GroupOf[installerOptions]("installer"), selectionOptions("selection"),
		},
	}

	for _, role := range roles {
		collection.Roles = append(collection.Roles, role)
	}

	return collection
}

var accessGroup = ansible.GroupOf[talosAccess](rolesettings.Access).
	FallBack("talosconfig", "talosconfig").
	FallBack("talosconfig_content", "talosconfig_content").
	FallBack("context", "talos_context").
	FallBack("endpoints", "talos_endpoints").
	FallBack("kubeconfig", "kubeconfig").
	FallBack("kubeconfig_content", "kubeconfig_content").
	FallBack("kube_context", "kube_context").
	FallBack("cluster_name", "talos_cluster_name").
	FallBack("cluster_dir", "talos_cluster_dir").
	FallBack("cluster_data", "talos_cluster_data").
	Doc("cluster_dir", "A cluster folder. Unless a talosconfig is given, one is issued in memory from its secrets, for its control plane nodes.").
	Doc("cluster_data", "What C(cluster.yaml) holds, or a part of it, as a dictionary. It outranks the file.").
	Doc("cluster_name", "The cluster's name, as in C(cluster.clusterName). Any other cluster is refused before anything is done.").
	// The k8s_ modules take this group too, and their context is the Kubernetes one.
	Edit("context", func(v *ansible.Variable) { v.Name = "talos_context" }).
	Default("connect_timeout", "1m").
	Doc("connect_timeout", "How long to wait for an API that does not answer at all.")

var lockGroup = ansible.GroupOf[lockOptions](rolesettings.Lock).
	Doc("lock_token", "The token of a lock that the caller holds and will release.").
	Default("lock_wait", "5m").
	Doc("lock_wait", "How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.")

func selectionOptions(name string) ansible.Group {
	return ansible.GroupOf[planOptions](name).Only("nodes", "selector", "skip", "skip_selector", "batch_size", "canary")
}

var selectionGroup = selectionOptions(rolesettings.Selection).
	FallBack("nodes", "talos_nodes").
	Doc("skip", "Nodes to leave out, by address or name. On a host that stands for a node, V(true) leaves that node out.").
	PerHost("nodes", "skip")

// drainVariables are for a role whose own module takes them. drainGroup adds what every module that reboots takes.
var (
	drainVariables = ansible.GroupOf[drainOptions](rolesettings.Drain).
			Doc("delete_options", "As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.").
			FallBack("surge", "talos_surge").
			FallBack("rules", "talos_rules")
	drainGroup = drainVariables.With(ansible.GroupOf[evacuationOptions]("").Only("drain", "reboot_timeout"))
)

var gatesGroup = ansible.GroupOf[healthOptions](rolesettings.Gates).Only("gates", "soak", "timeout").
	FallBack("gates", "talos_gates").
	Doc("gates", "Conditions to hold before the first wave and after each, as in M(daytwo.talos.talos_health).").
	Doc("soak", "How long the cluster must stay healthy after each wave.").
	Doc("timeout", "How long the gates may take to pass.").
	Rename("timeout", "health_timeout")

var policyGroup = ansible.GroupOf[ansible.PolicyOptions](rolesettings.Policy).FallBack("accept", "talos_accept").FallBack("refuse", "talos_refuse")

type scheduleVariables struct {
	Confirm      bool            `option:"confirm" default:"false" doc:"Whether to show the plan and ask before starting. It needs a terminal."`
	ConfirmWaves bool            `option:"confirm_waves" default:"false" doc:"Whether to ask before each wave. It needs a terminal."`
	Window       wave.WindowSpec `option:"window" doc:"A window outside which no wave starts, with the options of M(daytwo.talos.maintenance_window)."`
	Report       string          `option:"report" path:"true" doc:"Where to write the report, as JSON and as HTML: a folder, or a path without an extension."`
	Resume       bool            `option:"resume" default:"true" doc:"Set to false to start over instead of resuming an unfinished run."`
	SnapshotDest string          `option:"snapshot_dest" path:"true" added:"0.2.0" doc:"A folder in which to save an etcd snapshot before the first change. By default none is taken."`
	SupportDest  string          `option:"support_bundle" path:"true" added:"0.2.0" doc:"A folder in which to save a support bundle of a failed wave's nodes, before any rollback. By default none is collected."`
}

var scheduleGroup = ansible.GroupOf[scheduleVariables](rolesettings.Schedule)

var hooksGroup = ansible.GroupOf[struct {
	Hooks rolesettings.HookFiles `option:"hooks" doc:"Task files of your own. Each entry is a path or a list of paths."`
}](rolesettings.Hooks).FallBack("hooks", "talos_hooks")

// shared gives each variable of a group a prefix, and a default that all roles share.
func shared(group ansible.Group, prefix string, options ...string) ansible.Group {
	for _, option := range options {
		group = group.FallBack(option, "talos_"+prefix+option).Edit(option, func(v *ansible.Variable) { v.Added = release020 }).Rename(option, prefix+option)
	}

	return group
}

var (
	notifyGroup = shared(ansible.GroupOf[notifyOptions](rolesettings.Notify).Doc("url", "A webhook to tell how the run is going. It is kept out of all output."),
		"notify_", "url", "format", "events", "headers", "ca_cert", "timeout")
	silenceGroup = shared(ansible.GroupOf[silenceOptions](rolesettings.Silence).Doc("url", "The URL of an Alertmanager in which to silence the nodes of each wave."),
		"alertmanager_", "url", "headers", "ca_cert", "labels", "matchers", "duration")
)
