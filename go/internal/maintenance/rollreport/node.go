package rollreport

import (
	"cmp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/maintenance"
)

// RolledBack is the status of a node that was upgraded and taken back.
const RolledBack maintenance.Status = "rolled_back"

const (
	upgradeKubernetes = "upgrade_kubernetes"
	kubernetesModule  = "talos_k8s_upgrade"
	removeNode        = "remove_node"
)

// Node is one node's part in a run. It has one status, whatever it went through.
type Node struct {
	maintenance.Outcome

	// Unreachable is set if it did not answer at the end. Its Version is then only the last that was seen.
	Unreachable bool `json:"unreachable"`
	Cordoned    bool `json:"cordoned"`
	// KubernetesVersion is set in a run that upgrades both Talos and Kubernetes.
	KubernetesVersion string          `json:"kubernetes_version,omitempty"`
	Steps             []progress.Step `json:"steps"`

	// wantKubernetes is where such a run ends.
	wantKubernetes string
	// touched is set once this run has done something to the node.
	touched bool
}

// replay follows one node from the plan through the results.
func replay(planned maintenance.Outcome, run Run) Node {
	n := Node{Outcome: planned, Steps: []progress.Step{}, wantKubernetes: lastKubernetesVersion(planned.Name, run)}
	n.noteSilence(run.Plan)

	// The results may hold this plan again in its place. Taking it first lets those of its waves outrank it.
	if run.LatestPlan.Nodes != nil {
		n.apply(run.LatestPlan, true)
	}

	for _, result := range run.Results {
		n.addSteps(result)
		n.apply(result, result.Waves != nil)
	}

	if run.Failure != nil {
		n.addSteps(*run.Failure)

		// The failure may be older than a rollback among the results.
		if n.Status == maintenance.Pending {
			n.apply(*run.Failure, run.Failure.Waves != nil)
		}
	}

	n.conclude(run)

	return n
}

func lastKubernetesVersion(node string, run Run) (version string) {
	for _, pass := range run.Plan.Passes {
		for _, wave := range pass.Waves {
			if wave.Role == upgradeKubernetes && run.Operation != upgradeKubernetes && slices.Contains(wave.Nodes, node) {
				version = wave.Version
			}
		}
	}

	return version
}

func (n *Node) addSteps(result TaskResult) {
	for _, step := range result.Steps {
		if slices.Contains(strings.Split(step.Node, ","), n.Name) && !slices.Contains(n.Steps, step) {
			n.Steps = append(n.Steps, step)
		}
	}
}

func (n *Node) apply(result TaskResult, isPlan bool) {
	at := slices.IndexFunc(result.Nodes, func(o maintenance.Outcome) bool { return o.Name == n.Name && o.Status != "" })
	if at < 0 {
		return
	}

	seen := result.Nodes[at]

	if n.wantKubernetes != "" && result.Module == kubernetesModule {
		n.KubernetesVersion = cmp.Or(seen.Version, n.KubernetesVersion)
	} else if seen.Version != "" {
		n.Version, n.Schematic = seen.Version, seen.Schematic
	}

	n.Diagnosis, n.Unreachable = cmp.Or(seen.Diagnosis, n.Diagnosis), seen.Diagnosis != nil && !seen.Diagnosis.Reachable
	n.noteSilence(result)

	if !isPlan {
		n.advance(seen)
	} else if seen.Status == maintenance.Unchanged && n.Status == maintenance.Pending && !n.Unreachable && n.onTarget() {
		n.Status = maintenance.Unchanged
	}

	// Another run may have done the work. Only what this one did counts as done.
	if n.touched && n.Status == maintenance.Unchanged {
		n.Status = maintenance.Done
	}
}

// advance takes in what an acting module said of the node.
func (n *Node) advance(seen maintenance.Outcome) {
	n.touched = n.touched || seen.Status == maintenance.Done || seen.Status == maintenance.Released

	switch {
	case seen.Status == maintenance.Done && seen.Action == maintenance.Rollback:
		n.Status = RolledBack
	case seen.Status == maintenance.Unchanged && seen.Action == maintenance.Rollback:
		// There was nothing to undo, which is not to say that the node is done.
	case seen.Status == maintenance.Failed, seen.Status == RolledBack:
		n.Status = seen.Status
	// A node that has made one pass of several is still pending.
	case seen.Status != maintenance.Pending && n.Status == maintenance.Pending && (seen.Version == "" || n.onTarget()) && n.KubernetesVersion == n.wantKubernetes:
		n.Status = maintenance.Done
	}
}

func (n *Node) onTarget() bool { return n.To == "" || n.Version == n.To }

func (n *Node) noteSilence(result TaskResult) {
	n.Unreachable = n.Unreachable || slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Node == n.Name && f.Code == finding.Unreachable
	})
}

// conclude takes in how the run ended, and what the cluster showed afterwards.
func (n *Node) conclude(run Run) {
	// A role finishes only when each wave was seen to succeed.
	if run.Outcome == Finished && run.Failure == nil && !run.Check && n.Status == maintenance.Pending {
		n.Status, n.KubernetesVersion, n.Unreachable = maintenance.Done, n.wantKubernetes, false

		if !n.touched {
			n.Version = cmp.Or(n.To, n.Version)
		}
	}

	if run.Status != nil {
		if now, listed := run.Status.Node(n.Name); listed {
			n.Unreachable, n.Cordoned = !now.Reachable, now.Cordoned
			n.Version = cmp.Or(runningVersion(run.Operation, now), n.Version)
		}
	}

	// A plan cannot say what a silent node needs, which is not to say that it needs nothing.
	if n.Unreachable && n.Status == maintenance.Unchanged {
		n.Status = maintenance.Pending
	}
}

// Seconds is the time spent on the node.
func (n Node) Seconds() float64 {
	var total float64
	for _, step := range n.Steps {
		total += step.Seconds
	}

	return total
}
