package modules

import (
	"strings"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/ops/configure"
)

// configSource is one machine's whole config, with patches on top.
type configSource struct {
	wholeConfigOptions
	patchOptions
}

// load returns the patched config, or nil if no config was given.
func (s configSource) load(call *ansible.Call) (*document.Config, error) {
	whole, err := s.whole()
	if err != nil {
		return nil, err
	}

	layers := configure.Layers{Config: whole, Sources: configure.Sources{Patches: s.Patches}}

	change, _, err := layers.For(cluster.Member{})
	if err != nil {
		return nil, err
	}

	return change.Config, call.Tracker.Judge("The patches were not applied.", change.Findings...)
}

// wholeConfigOptions are how a module is given one whole machine config.
type wholeConfigOptions struct {
	Src     string `option:"src" path:"true" file:"config" doc:"Path of a whole machine config, in YAML or JSON, or as C(talosctl get machineconfig) saved it."`
	Content any    `option:"content" secret:"true" doc:"A whole machine config instead of O(src): text, a dictionary, or a list of documents."`
}

// whole returns nil if no config was given.
func (s wholeConfigOptions) whole() (*document.Config, error) {
	var (
		source document.Source
		err    error
	)

	switch {
	case s.Src != "" && s.Content != nil:
		return nil, finding.Failf(finding.InvalidArgument, "give src or content, not both")
	case s.Src != "":
		source, err = document.ReadFile(s.Src)
	case s.Content != nil:
		source, err = document.SourceOfData("content", s.Content)
	default:
		return nil, nil
	}

	if err != nil {
		return nil, err
	}

	return configure.LoadWhole(source)
}

// patchOptions are the patches for every node.
type patchOptions struct {
	Patches []any `option:"patches" aliases:"patch" file:"config" doc:"Strategic merge or RFC 6902 patches, applied in order. Each is YAML data, text, or the path of a file with or without C(@) before it."`
}

// configSources give each node a whole config by its role or its name, and patches on top.
type configSources struct {
	patchOptions

	ControlPlane        string            `option:"controlplane" path:"true" file:"config" added:"0.2.0" doc:"Path of the whole config for control plane nodes. Without one, their patches go onto the live config."`
	Worker              string            `option:"worker" path:"true" file:"config" added:"0.2.0" doc:"Path of the whole config for workers. Without one, their patches go onto the live config."`
	NodeConfigs         map[string]string `option:"node_configs" path:"true" file:"config" added:"0.2.0" doc:"Paths of whole configs for single nodes, by name or address, instead of the one for their role."`
	ControlPlanePatches []any             `option:"controlplane_patches" file:"config" added:"0.2.0" doc:"Patches for control plane nodes, applied after those for every node."`
	WorkerPatches       []any             `option:"worker_patches" file:"config" added:"0.2.0" doc:"Patches for workers, applied after those for every node."`
	NodePatches         map[string][]any  `option:"node_patches" file:"config" added:"0.2.0" doc:"Patches for single nodes, by name or address, applied last."`
}

func (s configSources) sources() configure.Sources {
	return configure.Sources{
		ControlPlane: s.ControlPlane, Worker: s.Worker, NodeConfigs: s.NodeConfigs,
		Patches: s.Patches, ControlPlanePatches: s.ControlPlanePatches, WorkerPatches: s.WorkerPatches, NodePatches: s.NodePatches,
	}
}

// configChangeOptions describe a change of config. Planning it, making it and undoing it take the same.
type configChangeOptions struct {
	configSources

	Hosts map[string]configSources `option:"hosts" added:"0.2.0" doc:"By node name, its own values for the options that give configs and patches. That node then gets nothing from the common ones."`
	Mode  string                   `option:"mode" default:"auto" choices:"auto,no_reboot,no-reboot,reboot,staged,try" doc:"V(auto) reboots only if the change needs it, V(no_reboot) refuses such a change, and V(reboot) reboots after any change. V(staged) saves the config for the next boot. V(try) applies it until O(try_timeout) has passed."`

	configSafetyOptions
}

// configSafetyOptions are how any change of config is made safe.
type configSafetyOptions struct {
	SafetyNet  bool          `option:"safety_net" default:"true" doc:"Whether a change without a reboot is tried first, and confirmed only if the node stays reachable and no less healthy. Turn it off for a change that moves the node to another address."`
	TryTimeout time.Duration `option:"try_timeout" default:"90s" doc:"When the node reverts a config that was not confirmed. Someone else's trial is waited for about as long."`
	SettleTime time.Duration `option:"settle_time" default:"10s" doc:"How long the node must stay healthy before the config is confirmed. At most half of O(try_timeout) is used."`
	BackupDir  string        `option:"backup_dir" path:"true" doc:"A folder for a copy of each node's config before it changes. A copy has mode 0600, and works as the C(src) of M(daytwo.talos.talos_config)."`
	TrackDrift bool          `option:"track_drift" default:"true" doc:"Whether to look for live changes that a whole config would undo, and to keep the baseline for that."`
}

// change checks what can be checked before a node is dialled. The whole config may be nil.
func (o configChangeOptions) change(whole *document.Config, check bool) (configure.Options, error) {
	layers := &configure.Layers{Sources: o.sources(), Config: whole, Hosts: map[string]configure.Sources{}}
	for name, own := range o.Hosts {
		layers.Hosts[name] = own.sources()
	}

	request, err := o.safely(check)
	if request.Layers, request.Mode = layers, configure.Mode(strings.ReplaceAll(o.Mode, "-", "_")); err != nil {
		return request, err
	}

	return request, layers.ReadCommon()
}

func (o configSafetyOptions) safely(check bool) (configure.Options, error) {
	request := configure.Options{Check: check, SafetyNet: o.SafetyNet, TryTimeout: o.TryTimeout, SettleTime: o.SettleTime, BackupDir: o.BackupDir, TrackDrift: o.TrackDrift}

	if o.TryTimeout < 2*time.Second {
		return request, finding.Failf(finding.InvalidArgument, "try_timeout must be at least 2 seconds")
	}

	return request, nil
}
