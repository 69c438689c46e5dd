package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/cluster/wipe"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/ops/removal"
)

// wipeOptions are those of every module that wipes nodes.
type wipeOptions struct {
	talosAccess
	ansible.PolicyOptions
	lockOptions
	evacuationOptions

	UserDisks []string `option:"user_disks" doc:"Further disks to wipe, such as V(/dev/sdb). By default only the system disk is touched."`
}

// removal gives the options for a wipe after which the node's pods must, or need not, have somewhere else to run.
func (o wipeOptions) removal(call *ansible.Call, purpose string, drainFor forecast.Purpose, scope string, reboot bool) (removal.Options, error) {
	session, err := o.maintenance(call, purpose)
	session.Lock, session.Drain.Purpose = o.lock(purpose), drainFor

	if o.DeleteOptions.WaitTimeout == nil {
		session.Drain.Timeout = removal.DefaultDrainTimeout
	}

	return removal.Options{Options: session, Wipe: wipe.Request{Scope: wipe.Scope(scope), UserDisks: o.UserDisks, Reboot: reboot}}, err
}

func (o wipeOptions) run(ctx context.Context, call *ansible.Call, nodes []string, opts removal.Options, result *removal.Result) error {
	connected, err := o.connect(call)
	if err != nil {
		return err
	}

	defer connected.Close()

	*result, err = removal.Run(ctx, connected, call.Tracker, nodes, opts)
	showMembership(call, result.MembersBefore, result.MembersAfter)

	var names []string

	for _, node := range result.Nodes {
		if node.Status != "unchanged" {
			names = append(names, node.Name)
		}
	}

	verb := "reset"

	switch {
	case opts.StopAfterDrain:
		verb = "drained"
	case opts.DeleteNode:
		verb = "removed"
	}

	switch {
	case len(names) == 0:
		call.Summarize("Nothing is left to be %s.", verb)
	case call.Check:
		call.Summarize("Would be %s: %s.", verb, finding.Names(names))
	default:
		call.Summarize("Now %s: %s.", verb, finding.Names(names))
	}

	return err
}

func showMembership(call *ansible.Call, before, after []etcd.Member) {
	lines := func(members []etcd.Member) (text string) {
		for _, member := range members {
			text += member.Identity() + "\n"
		}

		return text
	}

	call.SetDiff(lines(before), lines(after))
}

func parseMemberID(option string, value any) (string, error) {
	id, err := etcd.ParseID(value)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "%s: %w", option, err)
	}

	return id, nil
}

type resetOptions struct {
	wipeOptions

	Nodes   []string      `option:"nodes" aliases:"node" required:"true" doc:"Addresses or Kubernetes names of the nodes. All are checked first, then reset one at a time."`
	Wipe    string        `option:"wipe" required:"true" choices:"ephemeral,state_and_ephemeral,system_disk" doc:"V(ephemeral) wipes the data of pods and of etcd, and keeps the config. V(state_and_ephemeral) wipes the config too, and keeps Talos. V(system_disk) wipes Talos as well."`
	Reboot  bool          `option:"reboot" required:"true" doc:"Whether the machine restarts afterwards. If not, it powers off."`
	Timeout time.Duration `option:"timeout" default:"2h" doc:"How long the whole task may take."`
}

var _ = register(ansible.Module[resetOptions, removal.Result]{
	Name:    "talos_reset",
	Summary: "Drain and wipe Talos nodes",
	Description: []string{
		"Under the cluster's lock, it drains each node, has it leave etcd, and wipes it. " +
			"It refuses if quorum would be lost, or if a volume has its only copy on the node. What is wiped and whether the node restarts have no defaults.",
		"With O(wipe=ephemeral) and O(reboot=true) the node joins again: the task waits for that and lifts its cordon, and every run wipes again. " +
			"Otherwise its Node stays, cordoned, and a rerun changes nothing. M(daytwo.talos.talos_remove_node) deletes the Node as well.",
	},
	Notes: []string{
		"Talos stops its API before it wipes, so the wipe of a machine that powers off cannot be observed, only that it began and the machine went down.",
		"A control plane node evicts what pods it has left as it leaves etcd, even with O(drain=false).",
		"The last control plane node is never reset. To rebuild its etcd, use the role C(etcd_recover).",
	},
	Diff: true,
	Examples: `
- name: Send w3 back to maintenance mode
  daytwo.talos.talos_reset:
    nodes: w3
    wipe: state_and_ephemeral
    reboot: true

- name: Rebuild the etcd member of cp2 from the others
  daytwo.talos.talos_reset:
    nodes: cp2
    wipe: ephemeral
    reboot: true
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *resetOptions, result *removal.Result) error {
		request, err := opts.removal(call, "talos_reset", forecast.Removal, opts.Wipe, opts.Reboot)
		if err != nil {
			return err
		}

		if request.Wipe.Returns() {
			request.Drain.Purpose = forecast.Reboot
		}

		return opts.run(ctx, call, opts.Nodes, request, result)
	},
})
