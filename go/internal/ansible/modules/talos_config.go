package modules

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/siderolabs/crypto/x509"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/ops/configure"
)

type configOptions struct {
	talosAccess
	ansible.PolicyOptions
	configSource
	takeDownOptions

	Nodes            []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes. All are planned first, then changed one at a time."`
	Mode             string        `option:"mode" default:"auto" choices:"auto,no_reboot,no-reboot,reboot,staged,try" doc:"V(auto) reboots only if the change needs it, V(no_reboot) refuses such a change, and V(reboot) reboots after any change. V(staged) saves the config for the next boot. V(try) applies it until O(try_timeout) has passed."`
	SafetyNet        bool          `option:"safety_net" default:"true" doc:"Whether a change without a reboot is tried first, and confirmed only if the node stays reachable and no less healthy. Turn it off for a change that moves the node to another address."`
	TryTimeout       time.Duration `option:"try_timeout" default:"90s" doc:"When the node reverts a config that was not confirmed. Someone else's trial is waited for about as long."`
	SettleTime       time.Duration `option:"settle_time" default:"10s" doc:"How long the node must stay well before the config is confirmed. At most half of O(try_timeout) is used."`
	BackupDir        string        `option:"backup_dir" path:"true" doc:"A folder for a copy of each node's config before it changes. A copy has mode 0600, and works as O(src)."`
	TrackDrift       bool          `option:"track_drift" default:"true" doc:"Whether to look for live changes that a whole config would undo, and to keep the baseline for that."`
	Maintenance      bool          `option:"maintenance" aliases:"insecure" doc:"Allows the first apply to a node in maintenance mode, which needs a whole config and the node's address. A node that has a config is treated as usual."`
	CertFingerprints []string      `option:"cert_fingerprints" aliases:"cert_fingerprint" doc:"With O(maintenance): the certificate fingerprints to trust, as the machines' consoles show them."`
	Timeout          time.Duration `option:"timeout" default:"1h" doc:"How long the whole task may take."`
}

type configResult struct {
	Nodes []configure.Outcome `json:"nodes" doc:"One entry per node that could be planned for."`
}

var _ = register(ansible.Module[configOptions, configResult]{
	Name:    "talos_config",
	Summary: "Apply a machine config, or patch the live one",
	Description: []string{
		"Applies a whole config from O(src) or O(content), with O(patches) on top, or O(patches) alone to the config that each node runs. A second run changes nothing.",
		"A change that needs a reboot goes through the same drain, quorum rule and lock as M(daytwo.talos.talos_reboot).",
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

func runConfig(ctx context.Context, call *ansible.Call, opts *configOptions, result *configResult) error {
	request, err := opts.request(call)
	if err != nil {
		return err
	}

	defer func() { reportConfigOutcomes(call, result.Nodes) }()

	configured := opts.Nodes

	if opts.Maintenance {
		if err := opts.verifyFirst(call, request.Config); err != nil {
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

	outcomes, err := configure.Apply(ctx, connected, call.Tracker, members, request)
	result.Nodes = append(result.Nodes, outcomes...)

	return err
}

func (o *configOptions) request(call *ansible.Call) (request configure.Options, err error) {
	request = configure.Options{
		Mode: configure.Mode(strings.ReplaceAll(o.Mode, "-", "_")), Check: call.Check,
		SafetyNet: o.SafetyNet, TryTimeout: o.TryTimeout, SettleTime: o.SettleTime, BackupDir: o.BackupDir, TrackDrift: o.TrackDrift,
	}

	if request.Config, request.Patches, err = o.load(call); err != nil {
		return request, err
	}

	switch {
	case len(o.Nodes) == 0:
		return request, finding.Failf(finding.InvalidArgument, "nodes is empty")
	case request.Config == nil && !call.Given("patches"):
		return request, finding.Failf(finding.InvalidArgument, "give src, content or patches")
	case o.TryTimeout < 2*time.Second:
		return request, finding.Failf(finding.InvalidArgument, "try_timeout must be at least 2 seconds")
	case len(o.CertFingerprints) > 0 && !o.Maintenance:
		return request, finding.Failf(finding.InvalidArgument, "cert_fingerprints is only used with maintenance: true")
	case o.Maintenance && (request.Config == nil || (request.Mode != configure.Auto && request.Mode != configure.Reboot)):
		return request, finding.Failf(finding.InvalidArgument, "maintenance needs a whole config from src or content, and mode auto or reboot")
	}

	request.Maintenance, err = o.maintenance(call, "talos_config")

	return request, err
}

// applyFirst serves the nodes that are in maintenance mode, and returns the others.
func (o *configOptions) applyFirst(ctx context.Context, call *ansible.Call, request configure.Options, result *configResult) (configured []string, err error) {
	first := configure.FirstOptions{Config: request.Config, Check: call.Check}

	for _, text := range o.CertFingerprints {
		fingerprint, err := x509.ParseFingerprint(text)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "cert_fingerprints: %q is not base64", text)
		}

		first.Fingerprints = append(first.Fingerprints, fingerprint)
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

		outcome, err := o.applyFirstTo(ctx, call, address, first)
		if result.Nodes = append(result.Nodes, outcome); err != nil {
			return nil, err
		}
	}

	return configured, nil
}

func (o *configOptions) applyFirstTo(ctx context.Context, call *ansible.Call, address string, first configure.FirstOptions) (configure.Outcome, error) {
	direct := o.talosAccess
	direct.Endpoints, direct.ConnectTimeout = []string{address}, reportingPatience

	switch connected, err := direct.connect(call); {
	case errors.Is(err, talos.ErrNoTalosconfig):
	case err != nil:
		return configure.Outcome{Name: address, Mode: configure.None}, err
	case o.SafetyNet:
		defer connected.Close()

		first.Verifier = connected.Talos
	}

	ctx, cancel := context.WithTimeout(ctx, o.RebootTimeout)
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

func reportConfigOutcomes(call *ansible.Call, outcomes []configure.Outcome) {
	var changed []string

	for _, outcome := range outcomes {
		if len(outcome.Changes) > 0 {
			before, after := document.Sides(outcome.Changes)
			call.AddDiff(outcome.Name, before, after)
		}

		if outcome.Changed {
			changed = append(changed, fmt.Sprintf("%s (%s)", outcome.Name, outcome.Mode))
		}
	}

	switch {
	case len(changed) == 0:
		call.Summarize("No config needed a change.")
	case call.Check:
		call.Summarize("Would change the config of %s.", finding.Names(changed))
	default:
		call.Summarize("Changed the config of %s.", finding.Names(changed))
	}
}
