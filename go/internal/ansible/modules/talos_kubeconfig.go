package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/kubeconfig"
)

type kubeconfigOptions struct {
	talosAccess
	ansible.PolicyOptions

	Dest        string        `option:"dest" path:"true" required:"true" doc:"The kubeconfig to write, with mode 0600. In a folder, the file is named C(kubeconfig)."`
	Nodes       []string      `option:"nodes" aliases:"node" doc:"Control plane nodes to ask, in order. The default is the endpoint, then any control plane node."`
	Merge       bool          `option:"merge" default:"true" doc:"Whether to keep the other entries of O(dest), and its current context."`
	ContextName string        `option:"context_name" doc:"A name for the context, its cluster and its user. The default is Talos's own."`
	Server      string        `option:"server" doc:"The API server's URL, if not the cluster's endpoint."`
	RenewBefore time.Duration `option:"renew_before" default:"720h" doc:"A certificate in O(dest) is kept until this long before it expires, or until half of a new one's lifetime if that is less."`
	Timeout     time.Duration `option:"timeout" default:"2m" doc:"How long the whole task may take."`
}

type kubeconfigResult struct {
	Dest    string    `json:"dest" doc:"The file."`
	Context string    `json:"context" doc:"The name of the cluster's context in it."`
	Server  string    `json:"server" doc:"The API server's URL."`
	Expires time.Time `json:"expires" doc:"When the certificate in the file expires."`
}

var _ = register(ansible.Module[kubeconfigOptions, kubeconfigResult]{
	Name:    "talos_kubeconfig",
	Summary: "Write an admin kubeconfig that Talos issues",
	Description: []string{
		"Writes the cluster's context into a kubeconfig. A file whose credentials are still good is left alone, so a second run changes nothing.",
		"An entry of the same name for another cluster is never overwritten. It works while Kubernetes is down, and never returns the key.",
	},
	Notes: []string{"Needs the role C(os:admin)."},
	Examples: `
- name: Add the cluster to my kubeconfig
  daytwo.talos.talos_kubeconfig:
    dest: ~/.kube/config
    context_name: production
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *kubeconfigOptions, result *kubeconfigResult) error {
		result.Dest = fileIn(opts.Dest, "kubeconfig")

		existing, err := readCredentials(result.Dest, "dest", text.Kubeconfig)
		if err != nil {
			return err
		}

		issued, err := opts.issue(ctx, call)
		if err != nil {
			return err
		}

		file, err := kubeconfig.Update(existing.Raw, issued, kubeconfig.Options{
			Name: opts.ContextName, Server: opts.Server, Merge: opts.Merge, RenewBefore: opts.RenewBefore, Now: time.Now(),
		})
		if err != nil {
			return err
		}

		result.Context, result.Server, result.Expires = file.Context, file.Server, file.Expires.UTC()

		changed, err := atomicfile.Ensure(result.Dest, file.Data, call.Check)
		if changed {
			call.Tracker.MarkChanged()
		}

		call.Summarize("The context %s in %s is valid until %s.", result.Context, result.Dest, result.Expires.Format(time.DateOnly))

		return err
	},
})

// issue uses Talos alone: the kubeconfig that the environment names may be the one that is to be written.
func (o *kubeconfigOptions) issue(ctx context.Context, call *ansible.Call) ([]byte, error) {
	o.reportOnly()

	options, _, err := o.talosOptions(call, o.Context)
	if err != nil {
		return nil, err
	}

	client, err := talos.Connect(options)
	if err != nil {
		return nil, err
	}

	defer client.Close()

	call.Mask(client.Secrets()...)

	return kubeconfig.Issue(ctx, client, o.Nodes)
}
