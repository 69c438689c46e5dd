package maintenance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/diagnose"
)

// Status is how far a node got.
type Status string

// The statuses.
const (
	Unchanged Status = "unchanged"
	Pending   Status = "pending"
	Done      Status = "done"
	Released  Status = "released"
	Failed    Status = "failed"
)

// Outcome is what became of one node.
type Outcome struct {
	Name      string           `json:"name" doc:"The Kubernetes node name."`
	Address   string           `json:"address" doc:"Where its Talos API is reached."`
	Role      string           `json:"role" doc:"V(controlplane) or V(worker)."`
	Status    Status           `json:"status" doc:"V(unchanged); V(pending) if it has yet to go down, as in check mode; V(done); V(released) if only our cordon was left to lift; or V(failed)."`
	Action    string           `json:"action" doc:"What it goes down for, such as V(upgrade), V(reboot) or V(rollback)."`
	From      string           `json:"from" doc:"The Talos version before."`
	To        string           `json:"to" doc:"The version wanted. Empty for a rollback that has yet to happen."`
	Version   string           `json:"version" doc:"The version that it was last seen running."`
	Schematic string           `json:"schematic" doc:"The schematic that it was last seen running."`
	Image     string           `json:"image" doc:"The installer image, for an upgrade."`
	Diagnosis *diagnose.Report `json:"diagnosis,omitempty" returned:"when the node did not come back right" doc:"What the node says of its trouble."`
}

// Result is what became of the nodes of a run.
type Result struct {
	Nodes    []Outcome `json:"nodes" doc:"One entry per node, with those of an earlier run that this one had to wait for."`
	Switched []string  `json:"switched" doc:"The nodes that were told to boot another version, whatever came of it."`
	BackAt   string    `json:"back_at" doc:"When the last node was seen to be back, for the C(since) option of M(daytwo.talos.talos_health). Empty if none went down."`
}

// OutcomeOf is the entry of a node that needs nothing.
func OutcomeOf(node cluster.Node) Outcome {
	running := node.Version.String()

	return Outcome{
		Name: node.Name, Address: node.Address, Role: node.Role(), Status: Unchanged,
		From: running, To: running, Version: running, Schematic: node.Schematic,
	}
}

func (o *Outcome) plan(task Task) {
	o.Status, o.Action, o.To, o.Image = Pending, task.Action, task.Want.Version.String(), task.Installer
}

func (r *Result) add(returned Return) {
	at := slices.IndexFunc(r.Nodes, func(o Outcome) bool { return o.Name == returned.Disruption.Node })
	if at < 0 {
		at = len(r.Nodes)
		r.Nodes = append(r.Nodes, Outcome{Name: returned.Disruption.Node, Address: returned.Disruption.Address, Role: returned.Node.Role()})
	}

	outcome := &r.Nodes[at]
	outcome.Status, outcome.Action, outcome.Diagnosis = Failed, returned.Disruption.Action, returned.Diagnosis
	outcome.From, outcome.To = returned.Disruption.From.String(), returned.Disruption.Want.Version.String()
	outcome.Version, outcome.Schematic = returned.Node.Version.String(), returned.Node.Schematic

	if outcome.From != outcome.To {
		r.Switched = append(r.Switched, outcome.Name)
	}

	if returned.Err == nil {
		outcome.Status, outcome.To = Done, outcome.Version
		r.BackAt = max(r.BackAt, returned.At.Format(time.RFC3339))
	}
}

// Summary says in a line what became of the nodes.
func (r Result) Summary() string {
	var parts []string

	for _, status := range []Status{Done, Failed, Pending, Released, Unchanged} {
		var listed []string

		for _, node := range r.Nodes {
			switch {
			case node.Status != status:
			case node.From != node.To && node.To != "":
				listed = append(listed, fmt.Sprintf("%s (%s to %s)", node.Name, node.From, node.To))
			default:
				listed = append(listed, node.Name)
			}
		}

		if len(listed) > 0 {
			parts = append(parts, fmt.Sprintf("%s%s: %s.", strings.ToUpper(string(status[:1])), status[1:], finding.Names(listed)))
		}
	}

	return strings.Join(parts, " ")
}
