package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/maintenance/operation"
)

const minuteFormat = "2006-01-02 15:04 UTC"

// Headline says in a line whether anything is under way or half done.
func (s Status) Headline() string {
	switch {
	case !s.Kubernetes.Reachable:
		return "Kubernetes cannot be read, so what is half done is unknown."
	case s.Lock != nil && s.Operation != nil:
		return s.Operation.Name() + " is under way."
	case s.Lock != nil:
		return "A run holds the lock."
	case s.Operation != nil:
		return s.Operation.Name() + " is half done, and no run is at work."
	case !s.Idle:
		return "An earlier task left nodes cordoned or in flight."
	default:
		return "No maintenance is under way or half done."
	}
}

// Name is the kind with its target.
func (o Operation) Name() string { return strings.TrimSpace(o.Kind + " " + o.Target) }

// Health sums up etcd and the workloads.
func (s Status) Health() []string {
	parts := []string{fmt.Sprintf("etcd %d/%d", s.Etcd.Healthy, s.Etcd.Voters)}
	if !s.Etcd.Quorum {
		parts[0] = "etcd has NO QUORUM"
	}

	switch k := s.Kubernetes; {
	case !k.Reachable:
		return append(parts, "Kubernetes cannot be read")
	case k.Problem != "":
		return append(parts, "workloads unknown")
	case len(k.Unready) > 0:
		return append(parts, "not Ready: "+finding.Names(k.Unready))
	default:
		return append(parts, "workloads Ready")
	}
}

// State says in a few words how a node is.
func (n Node) State() string {
	switch {
	case !n.Reachable:
		return "no answer"
	case n.Problem != "":
		return "not ready"
	default:
		return "Ready"
	}
}

// Table is the status as lines of text.
func (s Status) Table(next []Advice, now time.Time) []string {
	rows := [][]string{{"NODE", "ROLE", "TALOS", "KUBELET", "STATE", "CORDON"}}

	var trouble, inFlight []string

	for _, node := range s.Nodes {
		rows = append(rows, s.row(node))

		if node.Problem != "" {
			trouble = append(trouble, report.Prose(node.Name+": "+node.Problem)...)
		}
	}

	for _, f := range s.InFlight {
		inFlight = append(inFlight, fmt.Sprintf("%s: %s, %s", f.Node, f.what(), ago(f.Since, now)))
	}

	return slices.Concat(
		report.Table(rows),
		[]string{fmt.Sprintf("STATUS   %s: %s", s.Cluster, s.Headline())},
		report.Labelled("Cluster", report.Joined(s.Health(), ", ")...),
		report.Labelled("Trouble", append(report.Prose(s.Kubernetes.Problem), trouble...)...),
		report.Labelled("Open", s.operationLines(now)...),
		report.Labelled("Lock", s.lockLines(now)...),
		report.Labelled("Down", inFlight...),
		report.Labelled("Next", AdviceLines(next)...),
	)
}

func (s Status) row(node Node) []string {
	kubelet, held := node.KubernetesVersion, "-"
	if !node.Reachable {
		kubelet = ""
	}

	switch {
	case node.Cordoned:
		held = "cordoned by " + cmp.Or(node.CordonOwner, "someone else")
	case !s.Kubernetes.Reachable:
		held = "unknown"
	}

	return []string{node.Name, node.Role, cmp.Or(node.Version, "unknown"), cmp.Or(kubelet, "unknown"), node.State(), held}
}

func (f InFlight) what() string {
	if f.To == "" || f.To == f.From {
		return f.Action + " in flight"
	}

	return fmt.Sprintf("%s from %s to %s in flight", f.Action, report.Version(f.From), report.Version(f.To))
}

func (s Status) operationLines(now time.Time) []string {
	open := s.Operation
	if open == nil {
		return nil
	}

	parts := []string{open.Name() + ", " + ago(open.Started, now)}
	if len(open.Done) > 0 {
		parts = append(parts, "went down and came back: "+strings.Join(open.Done, " "))
	}

	return report.Joined(parts, "; ")
}

func (s Status) lockLines(now time.Time) []string {
	switch {
	case s.Lock != nil:
		return report.Joined([]string{
			"held by " + cmp.Or(s.Lock.Name, "an unnamed run"), ago(s.Lock.Since, now), "lapses in " + report.Duration(s.Lock.Expires.Sub(now)) + " unless renewed",
		}, ", ")
	case s.Kubernetes.Reachable:
		return []string{"free"}
	default:
		return []string{"unknown"}
	}
}

func ago(then, now time.Time) string {
	return fmt.Sprintf("since %s (%s ago)", then.UTC().Format(minuteFormat), report.Duration(max(0, now.Sub(then))))
}

// Unfinished names what is under way or half done. It only warns, so that a playbook which checks first can still be run again.
func (s Status) Unfinished() []finding.Finding {
	if s.Operation == nil && len(s.InFlight) == 0 {
		return nil
	}

	found := finding.Finding{Code: operation.Unfinished, Severity: finding.Warning, Remedy: "The playbook status says how to go on."}

	var parts []string

	if open := s.Operation; open != nil {
		found.Object = open.Kind
		parts = append(parts, fmt.Sprintf("%s, begun %s, is open", open.Name(), open.Started.UTC().Format(minuteFormat)))
	}

	for _, f := range s.InFlight {
		parts = append(parts, fmt.Sprintf("%s has its %s", f.Node, f.what()))
	}

	found.Message = strings.Join(parts, "; ") + "."

	return []finding.Finding{found}
}
