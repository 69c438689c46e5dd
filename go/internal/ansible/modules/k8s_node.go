package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/kubenode"
)

type nodeOptions struct {
	kubeAccess
	ansible.PolicyOptions

	Name              string          `option:"name" aliases:"node,nodes" required:"true" doc:"The Node's name, or one of its addresses."`
	State             string          `option:"state" default:"ready" choices:"ready,absent" doc:"V(ready) waits for the Node. V(absent) deletes it."`
	BootID            string          `option:"boot_id" doc:"With V(ready), the boot that the Node must report."`
	PreviousBootID    string          `option:"previous_boot_id" doc:"With V(ready), a boot that the Node must no longer report, as read before a restart."`
	TalosVersion      version.Version `option:"talos_version" doc:"With V(ready), the Talos version that the Node must report."`
	KubernetesVersion version.Version `option:"kubernetes_version" doc:"With V(ready), the version that its kubelet must report."`
	Timeout           time.Duration   `option:"timeout" default:"10m" doc:"How long the whole task may take."`
}

type nodeResult struct {
	Name              string `json:"name" doc:"The Node's name."`
	Ready             bool   `json:"ready" doc:"Whether it is Ready and as wanted."`
	BootID            string `json:"boot_id" doc:"The boot that it last reported."`
	KubernetesVersion string `json:"kubernetes_version" doc:"Its kubelet's version."`
}

var _ = register(ansible.Module[nodeOptions, nodeResult]{
	Name:    "k8s_node",
	Summary: "Wait for a Kubernetes Node to be ready, or delete a dead one",
	Description: []string{
		"A Node reads as Ready for most of a minute after its machine dies, so both states listen for the kubelet's next heartbeat. " +
			"That takes up to 10 seconds for a live node, and 30 for one that has only just died.",
		"V(absent) refuses a node that is alive. It touches neither the machine nor etcd; the role C(remove_node) does all three.",
	},
	Notes: []string{"In check mode V(ready) does not wait for a Node that is not as wanted, since an earlier task would have made it so."},
	Examples: `
- name: Wait for w2 to be back from a power cycle
  daytwo.talos.k8s_node:
    name: w2
    previous_boot_id: "{{ before.nodes[0].boot_id }}"

- name: Delete the Node of a machine that was destroyed
  daytwo.talos.k8s_node:
    name: w3
    state: absent
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *nodeOptions, result *nodeResult) error {
		want := kubenode.Want{BootID: opts.BootID, NotBootID: opts.PreviousBootID, Talos: opts.TalosVersion, Kubernetes: opts.KubernetesVersion}
		if opts.State == "absent" && want != (kubenode.Want{}) {
			return finding.Failf(finding.InvalidArgument, "boot_id, previous_boot_id, talos_version and kubernetes_version go with state: ready only")
		}

		client, err := opts.connect(ctx, call)
		if err != nil {
			return err
		}

		if result.Name, err = kubenode.Resolve(ctx, client, opts.Name, opts.State == "ready" && !call.Check); err != nil {
			return err
		}

		if opts.State == "absent" {
			return nodeAbsent(ctx, call, client, result.Name)
		}

		return nodeReady(ctx, call, client, want, result)
	},
})

func nodeReady(ctx context.Context, call *ansible.Call, client *kube.Client, want kubenode.Want, result *nodeResult) error {
	node, err := kubenode.Get(ctx, client, result.Name)

	if unmet := want.Unmet(node); err == nil && call.Check && unmet != "" {
		call.Summarize("Would wait for %s: %s.", result.Name, unmet)
	} else if err == nil {
		node, err = kubenode.AwaitReady(ctx, client, call.Tracker, result.Name, want)
		result.Ready = err == nil

		call.Summarize("%s is ready.", result.Name)
	}

	if node != nil {
		result.BootID, result.KubernetesVersion = node.Status.NodeInfo.BootID, node.Status.NodeInfo.KubeletVersion
	}

	return err
}

func nodeAbsent(ctx context.Context, call *ansible.Call, client *kube.Client, name string) error {
	node, err := kubenode.Get(ctx, client, name)
	if err != nil || node == nil {
		call.Summarize("There is no Node %s.", name)

		return err
	}

	alive, err := kubenode.IsAlive(ctx, client, call.Tracker, name)
	if alive {
		err = call.Tracker.Judge(name+" was not deleted.", kubenode.StillAlive(name))
	}

	if err != nil {
		return err
	}

	if call.Check {
		call.Tracker.MarkChanged()
		call.Summarize("The Node %s would be deleted.", name)

		return nil
	}

	call.Summarize("The Node %s is deleted.", name)

	return kubenode.Delete(ctx, client, call.Tracker, node)
}
