// Package checkreport joins a cluster's versions, health and drain forecasts into the report of a maintenance check.
package checkreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
	"daytwo.talos/internal/maintenance/status"
)

const formatVersion = 1

// Outcome is what every module's result holds.
type Outcome struct {
	Failed   bool              `json:"failed"`
	Reason   finding.Code      `json:"reason"`
	Msg      string            `json:"msg"`
	Findings []finding.Finding `json:"findings"`
}

// failed is true also of a task whose failure was overridden, as by failed_when.
func (o Outcome) failed() bool { return o.Failed || o.Reason != "" }

// Results are those of the modules that the check ran. Info, Health and Status are empty for a cluster without Talos.
type Results struct {
	Info struct {
		Outcome

		Nodes []struct{ Name, Role, Version string } `json:"nodes"`
	}
	Health struct {
		Outcome

		Healthy *bool `json:"healthy"`
	}
	Status struct {
		Outcome
		status.Status

		Next []status.Advice `json:"next"`
	}
	Forecast struct {
		Outcome

		Nodes []forecast.Node `json:"nodes"`
	}
}

// Validate refuses a forecast that is neither a failure nor about any node, which would read as "no blocker".
func (r Results) Validate() error {
	judged := func(node forecast.Node) bool { return node.Cordon != "" }

	if !r.Forecast.failed() && !slices.ContainsFunc(r.Forecast.Nodes, judged) {
		return finding.Failf(finding.InvalidArgument,
			"forecast holds no node's forecast: give the registered result of a k8s_drain_forecast task that was not skipped")
	}

	return nil
}

// Report is the check's verdict with its evidence.
type Report struct {
	Format  int       `json:"format"`
	Cluster string    `json:"cluster"`
	Checked time.Time `json:"checked"`
	// Ready is set if there is no blocker.
	Ready bool `json:"ready"`
	// Healthy is nil if health was not judged.
	Healthy  *bool             `json:"healthy"`
	Nodes    []Node            `json:"nodes"`
	Findings []finding.Finding `json:"findings"`
	// Etcd is nil if it was not read.
	Etcd *status.Etcd `json:"etcd,omitempty"`
	// Operation is what is under way or half done, and Unfinished says so in words. Next is how to go on with it.
	Operation  *status.Operation `json:"operation,omitempty"`
	Unfinished string            `json:"unfinished,omitempty"`
	Next       []status.Advice   `json:"next"`
}

// Node is a node's forecast with what Talos says of it.
type Node struct {
	forecast.Node

	Role         string `json:"role"`
	TalosVersion string `json:"talos_version"`
	// Unreachable is set if its Talos API was asked and did not answer.
	Unreachable bool `json:"unreachable"`
}

// Build makes the report. The policy judges what the report itself finds: the modules have judged the rest.
func Build(name string, checked time.Time, results Results, policy finding.Policy) Report {
	r := Report{
		Format: formatVersion, Cluster: cmp.Or(name, results.Status.Cluster), Checked: checked, Healthy: results.Health.Healthy,
		Nodes: []Node{}, Operation: results.Status.Operation, Next: append([]status.Advice{}, results.Status.Next...),
	}

	if len(results.Status.Nodes) > 0 {
		r.Etcd = &results.Status.Etcd
	}

	unfinished := policy.Apply(results.Status.Unfinished())
	if len(unfinished) > 0 {
		r.Unfinished = results.Status.Headline()
	}

	for _, outlook := range results.Forecast.Nodes {
		node := Node{Node: outlook}

		for _, described := range results.Info.Nodes {
			if described.Name == node.Name {
				node.Role, node.TalosVersion, node.Unreachable = described.Role, described.Version, described.Version == ""
			}
		}

		r.Nodes = append(r.Nodes, node)
	}

	// The health check has its own words for each cordon.
	if r.Healthy != nil {
		results.Forecast.Findings = slices.DeleteFunc(slices.Clone(results.Forecast.Findings), func(f finding.Finding) bool {
			return f.Code == forecast.ForeignCordon && f.Severity != finding.Blocker
		})
	}

	r.Findings = finding.Sorted(slices.Concat(results.Info.findings(), results.Health.findings(), results.Forecast.findings(), unfinished, policy.Apply(results.skew())))
	r.Ready = len(finding.Blockers(r.Findings)) == 0

	return r
}

// skew leaves out the nodes that did not say their version.
func (r Results) skew() []finding.Finding {
	versions := map[string]version.Version{}

	for _, node := range r.Info.Nodes {
		if running, err := version.Parse(node.Version); err == nil {
			versions[node.Name] = running
		}
	}

	return cluster.Skew(versions)
}

// findings makes a blocker of a failure that none explains: a check that could not run has not passed.
func (o Outcome) findings() []finding.Finding {
	if !o.failed() || len(finding.Blockers(o.Findings)) > 0 {
		return o.Findings
	}

	return append(slices.Clone(o.Findings), finding.Finding{Code: cmp.Or(o.Reason, finding.Unexpected), Severity: finding.Blocker, Message: o.Msg})
}

// Verdict sums the report up in a sentence or two.
func (r Report) Verdict() string {
	verdict := "Ready for maintenance"

	switch {
	case !r.Ready:
		verdict = strings.TrimSpace(r.Unfinished + " Not ready for maintenance")
	case r.Unfinished != "":
		verdict = r.Unfinished + " Finish it before other maintenance"
	}

	verdict += fmt.Sprintf(": %d blocker(s), %d warning(s).", count(r.Findings, finding.Blocker), count(r.Findings, finding.Warning))

	switch {
	case r.Healthy == nil:
		return verdict
	case *r.Healthy:
		return verdict + " The cluster is healthy."
	default:
		return verdict + " The cluster is not healthy."
	}
}

func count(findings []finding.Finding, severity finding.Severity) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != severity }))
}

// Table is the report as lines of text. Page is where it was written, if it was.
func (r Report) Table(page string) []string {
	var lines []string

	rows := [][]string{{"NODE", "ROLE", "TALOS", "KUBELET", "STATE", "SPARE CPU", "SPARE RAM", "DRAIN"}}
	for _, n := range r.Nodes {
		// A finding names the cordon's owner, and the page has the totals.
		state, _, _ := strings.Cut(n.State(), " by ")
		memory, _, _ := strings.Cut(n.SpareMemory(), " of ")
		rows = append(rows, []string{n.Name, cmp.Or(n.Role, "-"), n.Talos(), n.Kubelet, state, n.SpareCPU(), memory + " GiB", n.Outlook()})
	}

	if len(r.Nodes) > 0 {
		lines = report.Table(rows)
	}

	lines = append(lines, strings.TrimPrefix(r.Cluster+": "+r.Verdict(), ": "))

	for _, f := range r.Findings[:min(len(r.Findings), mostListed)] {
		if f.Severity == finding.Info {
			continue
		}

		found := report.Prose(strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", f.Code, where(f), f)), " "))
		if f.Severity == finding.Blocker {
			found = append(found, report.Prose(f.Remedy)...)
		}

		lines = append(lines, report.Labelled(string(f.Severity), found...)...)
	}

	if rest := len(r.Findings) - count(r.Findings, finding.Info) - mostListed; rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, in the report.", rest))
	}

	if r.Etcd != nil {
		lines = append(lines, report.Labelled("etcd", r.EtcdSummary())...)
	}

	lines = append(lines, report.Labelled("Next", status.AdviceLines(r.Next)...)...)

	if page == "" {
		return lines
	}

	return append(lines, report.Labelled("Report", page)...)
}

const mostListed = 40

// EtcdSummary says how many voters are healthy, and what that allows.
func (r Report) EtcdSummary() string {
	if !r.Etcd.Quorum {
		return "It has no quorum."
	}

	return fmt.Sprintf("%d of %d voters are healthy, so %d may go down.", r.Etcd.Healthy, r.Etcd.Voters, max(0, r.Etcd.Healthy-etcd.Majority(r.Etcd.Voters)))
}

// Talos is the version that the node runs, as far as that is known.
func (n Node) Talos() string {
	if n.Unreachable {
		return "unknown"
	}

	return cmp.Or(n.TalosVersion, "-")
}

func where(f finding.Finding) string {
	if f.Node == "" || f.Object == "" {
		return ""
	}

	return "on " + f.Node + ","
}

// State gives the node's readiness and its cordon.
func (n Node) State() string {
	state := "Ready"

	switch {
	case !n.Ready:
		state = "NotReady"
	case n.Unreachable:
		state = "no answer"
	}

	if n.Cordon == cordon.None {
		return state
	}

	return state + ", " + strings.ReplaceAll(cordon.Holder{Kind: n.Cordon, Owner: n.CordonOwner}.String(), `"`, "")
}

// SpareCPU is what no pod has requested, out of all.
func (n Node) SpareCPU() string {
	const core = 1000.0

	return fmt.Sprintf("%.1f of %.1f", float64(n.Capacity.CPU-n.Capacity.CPURequested)/core, float64(n.Capacity.CPU)/core)
}

// SpareMemory is what no pod has requested, out of all.
func (n Node) SpareMemory() string {
	const gibibyte = 1 << 30

	return fmt.Sprintf("%.1f of %.1f GiB", float64(n.Capacity.Memory-n.Capacity.MemoryRequested)/gibibyte, float64(n.Capacity.Memory)/gibibyte)
}

// SparePods is how many more pods the node takes, out of all.
func (n Node) SparePods() string {
	return fmt.Sprintf("%d of %d", n.Capacity.Pods-n.Capacity.PodsRunning, n.Capacity.Pods)
}

// Outlook says whether the node can be drained, and counts its pods by outcome.
func (n Node) Outlook() string {
	verdict := "ok"
	if !n.Drainable {
		verdict = "BLOCKED"
	}

	if len(n.Pods) == 0 {
		return verdict
	}

	return verdict + ": " + tally(n.Pods)
}

// gravest lists the outcomes, worst first.
var gravest = []forecast.Outcome{
	forecast.Blocked, forecast.Waits, forecast.Returns, forecast.Unknown, forecast.Ends, forecast.Completes, forecast.Surges, forecast.Moves, forecast.Stays,
}

func tally(pods []forecast.Pod) string {
	counts := map[forecast.Outcome]int{}
	for _, pod := range pods {
		counts[pod.Outcome]++
	}

	var parts []string

	for _, outcome := range gravest {
		switch n := counts[outcome]; {
		case n == 1:
			parts = append(parts, "1 "+string(outcome))
		case n > 1:
			parts = append(parts, fmt.Sprint(n, " ", strings.TrimSuffix(string(outcome), "s")))
		}
	}

	return strings.Join(parts, ", ")
}
