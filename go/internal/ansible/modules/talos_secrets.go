package modules

import (
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/secrets"
)

type secretsOptions struct {
	talosAccess
	ansible.PolicyOptions
	encryptionOptions

	Dest    string        `option:"dest" aliases:"path" path:"true" doc:"The file of the bundle, or a folder for it. The default is the bundle of O(cluster_dir)."`
	Recover bool          `option:"recover" default:"false" doc:"Take the secrets from a control plane node of the running cluster, instead of making new ones."`
	Node    string        `option:"node" aliases:"from_node" doc:"The control plane node to recover them from. It implies O(recover)."`
	Src     string        `option:"src" path:"true" file:"text" doc:"A file to take them from: another bundle, a control plane config, or Terraform's C(machine_secrets) as JSON."`
	Content any           `option:"content" secret:"true" doc:"The same as data or text, instead of O(src)."`
	Timeout time.Duration `option:"timeout" default:"5m" doc:"How long the whole task may take."`
}

type secretsResult struct {
	Dest       string                `json:"dest" doc:"The file."`
	Encryption secretfile.Encryption `json:"encryption" doc:"How it is kept: V(plain), V(sops) or V(vault)."`
	ClusterID  string                `json:"cluster_id" doc:"The cluster's ID, which is no secret. Empty in check mode for a bundle that is yet to be made."`
}

var _ = register(ansible.Module[secretsOptions, secretsResult]{
	Name:    "talos_secrets",
	Summary: "Make a cluster's secrets bundle once, or recover it",
	Description: []string{
		"Saves the CAs, keys and tokens of a cluster as C(talosctl gen secrets) does: plain, or encrypted with SOPS or Ansible Vault. " +
			"Plain text that is to be encrypted never touches the disk.",
		"A bundle that exists is checked and never overwritten. If it is not the one that O(recover), O(src) or O(content) gives, that is C(identity_change).",
		"It returns no secret. Only O(recover) needs a cluster, and then the role C(os:admin).",
	},
	Added: release020,
	Examples: `
- name: Make the secrets of a new cluster, for the age key in .sops.yaml
  daytwo.talos.talos_secrets:
    cluster_dir: clusters/prod
    encryption: sops

- name: Recover the secrets of a running cluster
  daytwo.talos.talos_secrets:
    dest: clusters/prod/secrets.yaml
    recover: true
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *secretsOptions, result *secretsResult) error {
		store, err := opts.destination(call)
		if err != nil {
			return err
		}

		given, err := opts.given(ctx, call)
		if err != nil {
			return err
		}

		saved, err := store.Ensure(ctx, func() (*secrets.Bundle, error) {
			if given != nil {
				return given, nil
			}

			return secrets.New(version.Version{})
		})

		if *result = (secretsResult{Dest: saved.Path, Encryption: saved.Encryption}); saved.Bundle != nil {
			result.ClusterID = saved.Bundle.Cluster.ID
		}

		call.Summarize("The secrets are in %s (%s).", saved.Path, saved.Encryption)

		if err != nil || given == nil {
			return err
		}

		return call.Tracker.Judge("The secrets were not saved.", saved.Compare(given)...)
	},
})

// Verify asks no cluster for its name unless the secrets are to come from one.
func (o *secretsOptions) Verify(ctx context.Context, call *ansible.Call) error {
	if !o.Recover && o.Node == "" {
		return nil
	}

	return o.talosAccess.Verify(ctx, call)
}

func (o *secretsOptions) destination(call *ansible.Call) (secretstore.Store, error) {
	dir, err := findFolder(o.ClusterDir)
	store := o.store(call, dir)

	switch {
	case o.Dest == "" && dir == "":
		return store, errors.Join(err, finding.Failf(finding.InvalidArgument, "give dest or cluster_dir"))
	case o.Dest == "":
	case isFolder(o.Dest):
		store.Dir = o.Dest
	default:
		store.Path = o.Dest
	}

	return store, err
}

// given is the bundle that the options point to, or nil if a new one is wanted.
func (o *secretsOptions) given(ctx context.Context, call *ansible.Call) (bundle *secrets.Bundle, err error) {
	source, recovers := document.Source{Name: o.Src}, o.Recover || o.Node != ""

	switch {
	case o.Src != "" && o.Content != nil, recovers && (o.Src != "" || o.Content != nil):
		return nil, finding.Failf(finding.InvalidArgument, "give one of recover, src and content")
	case recovers:
		return o.recovered(ctx, call)
	case o.Src != "":
		source.Data, _, err = secretFiles(call).Read(ctx, o.Src)
	case o.Content != nil:
		source, err = document.SourceOfData("content", o.Content)
	default:
		return nil, nil //nolint:nilnil // No option asks for one.
	}

	if err != nil {
		return nil, err
	}

	if config, err := document.Load(source); err == nil && config.Role() != "" {
		return fromConfig(call, "", config)
	}

	if bundle, err = secrets.Load(source); err == nil {
		call.Mask(bundle.Values()...)
	}

	return bundle, err
}

func (o *secretsOptions) recovered(ctx context.Context, call *ansible.Call) (*secrets.Bundle, error) {
	connected, err := o.connect(call)
	if err != nil {
		return nil, err
	}

	defer connected.Close()

	if err := connected.Talos.RequireAdmin("reading the secrets"); err != nil {
		return nil, err
	}

	// It works while Kubernetes is down, which is when secrets are missed.
	members, err := connected.TalosMembers(ctx)
	if members = cluster.ControlPlanes(members); o.Node != "" {
		members, err = connected.Resolve(ctx, []string{o.Node})
	}

	for _, member := range members {
		var state machineconfig.State

		if state, err = machineconfig.Read(ctx, connected.Talos.Node(member.Address)); err == nil {
			return fromConfig(call, member.Name, state.Active)
		}
	}

	if err == nil {
		err = finding.Failf(finding.InvalidArgument, "the cluster lists no control plane node. Name one with node")
	}

	return nil, err
}

func fromConfig(call *ansible.Call, node string, config *document.Config) (*secrets.Bundle, error) {
	bundle, err := secrets.FromConfig(config)
	if err != nil {
		return nil, err
	}

	call.Mask(bundle.Values()...)

	return bundle, call.Tracker.Judge("The secrets were not saved.", secrets.CheckRotation(node, config)...)
}
