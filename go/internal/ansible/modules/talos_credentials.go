package modules

import (
	"cmp"
	"context"
	"errors"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/access"
	"daytwo.talos/internal/cluster/kubeconfig"
	"daytwo.talos/internal/cluster/talosconfig"
)

type credentialsOptions struct {
	talosAccess
	ansible.PolicyOptions

	Dest           string        `option:"dest" path:"true" doc:"A talosconfig to write or renew, with mode 0600. Its other contexts are kept. In a folder, the file is named C(talosconfig)."`
	KubeconfigDest string        `option:"kubeconfig_dest" path:"true" doc:"A kubeconfig to write or renew, as M(daytwo.talos.talos_kubeconfig) does."`
	ContextName    string        `option:"context_name" doc:"The context to write. The default is the one that O(dest) has for this cluster, then the cluster's name."`
	Roles          []string      `option:"roles" doc:"The roles of the talosconfig, such as V(os:reader). The default is those that it has, then V(os:admin)."`
	TTL            time.Duration `option:"ttl" aliases:"lifetime" default:"8760h" doc:"How long a new talosconfig lasts."`
	RenewBefore    time.Duration `option:"renew_before" default:"720h" doc:"A certificate is kept until this long before it expires, or until half of a new one's lifetime if that is less."`
	WarnBefore     time.Duration `option:"warn_before" default:"720h" doc:"A certificate that ends within this time raises C(certificate_expiring). To fail the job, refuse that code."`
	Secrets        string        `option:"secrets" path:"true" file:"text" doc:"A secrets bundle, plain or encrypted, to issue from when there is no cluster folder. It renews a talosconfig that has expired."`
	Timeout        time.Duration `option:"timeout" default:"3m" doc:"How long the whole task may take."`

	writtenKubeContext string
}

type credentialsResult struct {
	Certificates []talosconfig.Expiry `json:"certificates" doc:"The client certificates in use and those that were written, and the CAs, the soonest to end first."`
	DaysLeft     int                  `json:"days_left" doc:"The days until the first of them ends."`
	Dest         string               `json:"dest" doc:"The talosconfig that was kept current."`
	Context      string               `json:"context" doc:"The name of the context in it."`
	Roles        []string             `json:"roles" doc:"Its roles."`
	Renewed      []string             `json:"renewed" doc:"The files that were written, or in check mode would be."`
}

var _ = register(ansible.Module[credentialsOptions, credentialsResult]{
	Name:    "talos_credentials",
	Summary: "Report when certificates expire, and issue or renew credentials",
	Description: []string{
		"Lists when the client certificates and the cluster's CAs end. With O(dest) or O(kubeconfig_dest) it also writes credentials, and leaves alone those that are still good, so it can run every day.",
		"A talosconfig is signed with the secrets of O(cluster_dir) or O(secrets) if there are any, which needs no node and works when it has expired. Otherwise a control plane node signs it.",
	},
	Added: release020,
	Notes: []string{"Issuing, and reading the CAs from a node, need the role C(os:admin). No key is ever returned."},
	Examples: `
- name: Fail a month before anything expires
  daytwo.talos.talos_credentials:
    refuse: [certificate_expiring]

- name: Keep my own credentials current, even after they have expired
  daytwo.talos.talos_credentials:
    cluster_dir: clusters/prod
    dest: ~/.talos/config
    kubeconfig_dest: ~/.kube/config

- name: Issue a talosconfig for the backup job
  daytwo.talos.talos_credentials:
    dest: backup.talosconfig
    roles: [os:etcd:backup]
    ttl: 2160h
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *credentialsOptions, result *credentialsResult) error {
		if err := talosconfig.CheckRoles(opts.Roles); err != nil {
			return err
		}

		if opts.TTL < time.Minute {
			return finding.Failf(finding.InvalidArgument, "ttl must be at least a minute")
		}

		issuer, err := opts.issuer(ctx, call)
		if err != nil {
			return err
		}
		defer issuer.Close()

		expiries := &talosconfig.Expiries{Now: time.Now(), WarnBefore: opts.WarnBefore}

		if err := errors.Join(opts.renewTalosconfig(ctx, call, issuer, result), opts.renewKubeconfig(ctx, call, issuer, result)); err != nil {
			return err
		}

		if err := opts.addClients(expiries, result.Dest, result.Context); err != nil {
			return err
		}

		err = issuer.AddAuthorities(ctx, expiries)

		if result.Certificates = expiries.List; len(expiries.List) > 0 {
			first := expiries.List[0]
			result.DaysLeft = first.DaysLeft
			call.Summarize("The first certificate to end is the %s, on %s.", first.Name, first.Expires.Format(time.DateOnly))
		}

		return cmp.Or(call.Tracker.Judge("A certificate is near its end.", expiries.Findings()...), err)
	},
})

// issuer signs with a bundle if there is one, and then reaches the nodes with credentials from that too.
func (o *credentialsOptions) issuer(ctx context.Context, call *ansible.Call) (_ talosconfig.Issuer, err error) {
	o.reportOnly()

	var issuer talosconfig.Issuer

	dir, err := findFolder(o.ClusterDir)
	if err != nil {
		return issuer, err
	}

	store := encryptionOptions{}.store(call, dir)
	if store.Path, err = findFolder(o.Secrets); err == nil && (store.Path != "" || dir != "") {
		issuer.Saved, err = store.Load(ctx)
	}

	if err != nil {
		return issuer, err
	}

	if o.Secrets != "" && issuer.Saved.Bundle == nil {
		return issuer, issuer.Saved.Missing()
	}

	reach := o.sharedAccess
	reach.rotates, reach.bundle = true, store.Path

	options, _, err := reach.talosOptions(call, o.Context)
	if err == nil {
		issuer.Client, err = talos.Connect(options)
	}

	if err == nil {
		call.Mask(issuer.Client.Secrets()...)
		issuer.Mask = call.Mask
	}

	return issuer, err
}

func (o *credentialsOptions) renewTalosconfig(ctx context.Context, call *ansible.Call, issuer talosconfig.Issuer, result *credentialsResult) error {
	if o.Dest == "" {
		return nil
	}

	result.Dest = fileIn(o.Dest, "talosconfig")

	existing, err := readCredentials(result.Dest, "dest", text.Talosconfig)
	if err != nil {
		return err
	}

	file, err := talosconfig.Open(existing.Text, issuer.Wanted(talosconfig.Wanted{Name: o.ContextName, Roles: o.Roles, TTL: o.TTL, RenewBefore: o.RenewBefore, Now: time.Now()}))
	if err != nil {
		return err
	}

	if result.Context, result.Roles = file.Name, file.Roles; !file.Due {
		return nil
	}

	if !call.Check {
		data, err := issuer.Renew(ctx, file)
		if err == nil {
			_, err = atomicfile.Ensure(result.Dest, data, false)
		}

		if err != nil {
			return err
		}
	}

	result.Renewed = append(result.Renewed, result.Dest)
	call.Tracker.MarkChanged()

	return nil
}

func (o *credentialsOptions) renewKubeconfig(ctx context.Context, call *ansible.Call, issuer talosconfig.Issuer, result *credentialsResult) error {
	if o.KubeconfigDest == "" {
		return nil
	}

	o.KubeconfigDest = fileIn(o.KubeconfigDest, "kubeconfig")

	existing, err := readCredentials(o.KubeconfigDest, "kubeconfig_dest", text.Kubeconfig)
	if err != nil {
		return err
	}

	issued, err := kubeconfig.Issue(ctx, issuer.Client, nil)
	if err != nil {
		return err
	}

	file, err := kubeconfig.Update(existing.Raw, issued, kubeconfig.Options{Name: o.ContextName, Merge: true, RenewBefore: o.RenewBefore, Now: time.Now()})
	if err != nil {
		return err
	}

	changed, err := atomicfile.Ensure(o.KubeconfigDest, file.Data, call.Check)
	if o.writtenKubeContext = file.Context; changed {
		result.Renewed = append(result.Renewed, o.KubeconfigDest)
		call.Tracker.MarkChanged()
	}

	return err
}

// addClients lists the credentials that were given, those that were written, and those of the folder.
func (o *credentialsOptions) addClients(expiries *talosconfig.Expiries, dest, name string) error {
	talosconfigs := []talos.Options{{Path: o.Talosconfig, Content: o.TalosconfigContent, Context: o.Context}, {Path: dest, Context: name}}
	kubeconfigs := []kube.Options{{Path: o.Kubeconfig, Content: o.KubeconfigContent, Context: o.KubeContext}, {Path: o.KubeconfigDest, Context: o.writtenKubeContext}}

	dir, err := findFolder(o.ClusterDir)
	if dir != "" {
		talosconfigs = append(talosconfigs, talos.Options{Path: access.Path(dir, "talosconfig")})
		kubeconfigs = append(kubeconfigs, kube.Options{Path: access.Path(dir, "kubeconfig")})
	}

	// Those of the environment count only where no folder says which cluster is meant. A file that is not there has no certificate.
	for i, options := range talosconfigs {
		if options.Path != "" || options.Content != "" || i == 0 && dir == "" {
			described, _ := talos.Describe(options)
			expiries.Add("talosconfig", described.Source, described.Certificate)
		}
	}

	for i, options := range kubeconfigs {
		if options.Explicit() || i == 0 && dir == "" && options.Given() {
			expiries.Add("kubeconfig", "kubeconfig "+cmp.Or(options.Path, "in use"), kube.CertificateOf(options))
		}
	}

	return err
}
