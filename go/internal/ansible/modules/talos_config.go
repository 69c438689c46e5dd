package modules

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/maintenance/wave"
	"daytwo.talos/internal/ops/configure"
)

type configOptions struct {
	talosAccess
	ansible.PolicyOptions
	wholeConfigOptions
	configChangeOptions
	takeDownOptions

	Nodes            []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes. All are planned first, then changed in this order."`
	Maintenance      bool          `option:"maintenance" aliases:"insecure" doc:"Allows the first apply to a node in maintenance mode, which needs a whole config and the node's address. A node that has a config is treated as usual."`
	CertFingerprints []string      `option:"cert_fingerprints" aliases:"cert_fingerprint" doc:"With O(maintenance): the certificate fingerprints to trust, as the machines' consoles show them."`
	BatchSize        wave.Size     `option:"batch_size" default:"1" added:"0.2.0" doc:"The most workers of one zone to reboot together, as a count or a percentage of those named, or V(auto) for as many as the workloads allow. Other changes are made one at a time."`
	DrainOnly        bool          `option:"drain_only" default:"false" added:"0.2.0" doc:"Make every check and drain the nodes that will reboot, then stop. The same task without it goes on from there."`
	ReleaseCordon    bool          `option:"release_cordon" default:"false" added:"0.2.0" doc:"Also lift a cordon that O(owner) left on a node which needs no reboot, once it has its config and is ready."`
	BaselineOnly     bool          `option:"baseline_only" default:"false" added:"0.2.0" doc:"Change no node, and only record the drift baseline of each that has its whole config already."`
	Timeout          time.Duration `option:"timeout" default:"1h" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[configOptions, configure.Result]{
	Name:    "talos_config",
	Summary: "Apply a machine config, or patch the live one",
	Description: []string{
		"Applies a whole config from O(src) or O(content), with O(patches) on top, or O(patches) alone to the config that each node runs. A second run changes nothing.",
		"Nodes may get different ones: O(controlplane), O(worker) and O(node_configs) outrank O(src), and the patches for a role and for a node follow O(patches).",
		"A change that needs a reboot goes through the same drain, quorum rule and lock as M(daytwo.talos.talos_reboot).",
		"A config that Talos would take, but that changes the node's or the cluster's identity or fails at the next boot, is refused in every mode.",
		"A whole config that would undo a live change is refused as C(config_drift). Check mode with C(--diff) is the drift report.",
	},
	Notes: []string{"Needs the role C(os:admin). Comments are kept only when a whole config is applied without patches."},
	Diff:  true,
	Examples: `
- name: Add a name to the certificate of a running node
  daytwo.talos.talos_config:
    nodes: 192.0.2.11
    patches:
      - machine:
          certSANs: [api.example.com]

- name: Apply the config from Git, with the node's own patch
  daytwo.talos.talos_config:
    nodes: w1
    src: talos/worker.yaml
    patches: [talos/w1.yaml]
    backup_dir: backups

- name: Give a new machine its first config
  daytwo.talos.talos_config:
    nodes: 192.0.2.24
    src: talos/worker.yaml
    maintenance: true
    cert_fingerprints: xA9a1t2dMxB0NJ0qH1pDzilWbA3+DK/DjVbFaJBYheE=
`,
	Run: runConfig,
})

func runConfig(ctx context.Context, call *ansible.Call, opts *configOptions, result *configure.Result) error {
	request, err := opts.request(call)
	if err != nil {
		return err
	}

	defer func() { reportConfigOutcomes(call, result.Nodes) }()

	configured := opts.Nodes

	if opts.Maintenance {
		if err := opts.verifyFirst(call, request.Layers.Config); err != nil {
			return err
		}

		if configured, err = opts.applyFirst(ctx, call, request, result); err != nil || len(configured) == 0 {
			return err
		}

		if err := opts.talosAccess.Verify(ctx, call); err != nil {
			return err
		}
	}

	connected, members, err := opts.connectTo(ctx, call, configured)
	if err != nil {
		return explainMaintenance(ctx, configured[0], err)
	}

	defer connected.Close()

	// An earlier run may have been stopped while a machine was installing.
	for _, member := range members {
		if err := opts.awaitInstall(ctx, call, connected, member); err != nil {
			return err
		}
	}

	applied, err := configure.Apply(ctx, connected, call.Tracker, members, request)
	result.Nodes, result.BackAt = append(result.Nodes, applied.Nodes...), applied.BackAt

	return err
}

func (o *configOptions) awaitInstall(ctx context.Context, call *ansible.Call, connected *cluster.Cluster, member cluster.Member) error {
	if !o.Maintenance || !o.SafetyNet || call.Check {
		return nil
	}

	ctx, cancel := wait.WithTimeout(ctx, o.RebootTimeout)
	defer cancel()

	return configure.AwaitInstall(ctx, connected.Talos.Node(member.Address), member.Address)
}

func (o *configOptions) request(call *ansible.Call) (request configure.Options, err error) {
	whole, err := o.whole()
	if err != nil {
		return request, err
	}

	if request, err = o.change(whole, call.Check); err != nil {
		return request, err
	}

	switch {
	case len(o.Nodes) == 0:
		return request, finding.Failf(finding.InvalidArgument, "nodes is empty")
	case request.Layers.IsEmpty() && !call.Given("patches"):
		return request, finding.Failf(finding.InvalidArgument, "give src, content or patches")
	case o.Maintenance && (o.DrainOnly || o.BaselineOnly):
		return request, finding.Failf(finding.InvalidArgument, "maintenance excludes drain_only and baseline_only")
	case len(o.CertFingerprints) > 0 && !o.Maintenance:
		return request, finding.Failf(finding.InvalidArgument, "cert_fingerprints is only used with maintenance: true")
	case o.Maintenance && (whole == nil || (request.Mode != configure.Auto && request.Mode != configure.Reboot)):
		return request, finding.Failf(finding.InvalidArgument, "maintenance needs a whole config from src or content, and mode auto or reboot")
	}

	request.BatchSize, request.ReleaseCordon, request.BaselineOnly = o.BatchSize, o.ReleaseCordon, o.BaselineOnly
	request.Maintenance, err = o.maintenance(call, "talos_config")
	request.Maintenance.StopAfterDrain = o.DrainOnly

	return request, err
}

// applyFirst serves the nodes that are in maintenance mode, and returns the others.
func (o *configOptions) applyFirst(ctx context.Context, call *ansible.Call, request configure.Options, result *configure.Result) (configured []string, err error) {
	first := configure.FirstOptions{Check: call.Check}

	if first.Fingerprints, err = parseFingerprints(o.CertFingerprints); err != nil {
		return nil, err
	}

	for _, node := range o.Nodes {
		address, err := address.ParseNode(node)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "nodes: %w", err)
		}

		if !talos.InMaintenance(ctx, address) {
			configured = append(configured, node)

			continue
		}

		first.Change, _, err = request.Layers.For(cluster.Member{Name: address, Address: address, ControlPlane: request.Layers.Config.Role() == "controlplane"})
		if err != nil {
			return nil, err
		}

		outcome, err := o.applyFirstTo(ctx, call, address, first)
		if result.Nodes = append(result.Nodes, outcome); err != nil {
			return nil, err
		}
	}

	return configured, nil
}

func (o *configOptions) applyFirstTo(ctx context.Context, call *ansible.Call, address string, first configure.FirstOptions) (configure.Outcome, error) {
	direct := o.talosAccess
	direct.Endpoints, direct.ConnectTimeout = []string{address}, reportingConnectTimeout

	switch connected, err := direct.connect(call); {
	case errors.Is(err, talos.ErrNoTalosconfig):
	case err != nil:
		return configure.Outcome{Name: address, Status: maintenance.Pending, Mode: configure.None}, err
	case o.SafetyNet:
		defer connected.Close()

		first.Verifier = connected.Talos
	}

	ctx, cancel := wait.WithTimeout(ctx, o.RebootTimeout)
	defer cancel()

	return configure.ApplyFirst(ctx, call.Tracker, address, first)
}

// explainMaintenance is for a node without a config that is its own endpoint, and so seems to refuse the credentials.
func explainMaintenance(ctx context.Context, node string, err error) error {
	address, parseErr := address.ParseNode(node)
	if parseErr != nil || !strings.Contains(err.Error(), address) {
		return err
	}

	return machineconfig.ExplainSilence(ctx, address, err)
}

func addConfigDiffs(call *ansible.Call, outcomes []configure.Outcome) {
	for _, outcome := range outcomes {
		if len(outcome.Changes) > 0 {
			before, after := document.Sides(outcome.Changes)
			call.AddDiff(outcome.Name, before, after)
		}
	}
}

func reportConfigOutcomes(call *ansible.Call, outcomes []configure.Outcome) {
	addConfigDiffs(call, outcomes)

	var changed, pending []string

	for _, outcome := range outcomes {
		if outcome.Status == maintenance.Pending {
			pending = append(pending, outcome.Name)
		}

		if outcome.Changed {
			changed = append(changed, fmt.Sprintf("%s (%s)", outcome.Name, outcome.Mode))
		}
	}

	switch {
	case len(changed) == 0 && len(pending) > 0:
		call.Summarize("The config of %s has yet to be changed.", finding.Names(pending))
	case len(changed) == 0:
		call.Summarize("No config needed a change.")
	case call.Check:
		call.Summarize("Would change the config of %s.", finding.Names(changed))
	default:
		call.Summarize("Changed the config of %s.", finding.Names(changed))
	}
}
