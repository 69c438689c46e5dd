// Package checkreport joins a cluster's versions, health and drain forecasts into the report of a maintenance check.
package checkreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/k8s/cordon"
	"daytwo.talos/internal/k8s/forecast"
)

const formatVersion = 1

// Outcome is what every module's result holds.
type Outcome struct {
	Failed   bool              `json:"failed"`
	Reason   finding.Code      `json:"reason"`
	Msg      string            `json:"msg"`
	Findings []finding.Finding `json:"findings"`
}

// Results are those of the modules that the check ran. Info and Health are empty for a cluster without Talos.
type Results struct {
	Info struct {
		Outcome

		Nodes []struct{ Name, Role, Version string } `json:"nodes"`
	}
	Health struct {
		Outcome

		Healthy *bool `json:"healthy"`
	}
	Forecast struct {
		Outcome

		Nodes []forecast.Node `json:"nodes"`
	}
}

// Validate refuses a forecast that is neither a failure nor about any node, which would read as "no blocker".
func (r Results) Validate() error {
	judged := func(node forecast.Node) bool { return node.Cordon != "" }

	if !r.Forecast.Failed && !slices.ContainsFunc(r.Forecast.Nodes, judged) {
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
}

// Node is a node's forecast with what Talos says of it.
type Node struct {
	forecast.Node

	Role         string `json:"role"`
	TalosVersion string `json:"talos_version"`
}

// Build makes the report.
func Build(cluster string, checked time.Time, results Results) Report {
	r := Report{Format: formatVersion, Cluster: cluster, Checked: checked, Healthy: results.Health.Healthy, Nodes: []Node{}}

	for _, outlook := range results.Forecast.Nodes {
		node := Node{Node: outlook}

		for _, described := range results.Info.Nodes {
			if described.Name == node.Name {
				node.Role, node.TalosVersion = described.Role, described.Version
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

	r.Findings = finding.Sorted(slices.Concat(results.Info.findings(), results.Health.findings(), results.Forecast.findings()))
	r.Ready = len(finding.Blockers(r.Findings)) == 0

	return r
}

// findings makes a blocker of a failure that none explains: a check that could not run has not passed.
func (o Outcome) findings() []finding.Finding {
	if !o.Failed || len(finding.Blockers(o.Findings)) > 0 {
		return o.Findings
	}

	return append(slices.Clone(o.Findings), finding.Finding{Code: cmp.Or(o.Reason, finding.Unexpected), Severity: finding.Blocker, Message: o.Msg})
}

// Verdict sums the report up in a sentence or two.
func (r Report) Verdict() string {
	verdict := "Ready for maintenance"
	if !r.Ready {
		verdict = "Not ready for maintenance"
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

// Table is the report as lines of text.
func (r Report) Table() []string {
	var text strings.Builder

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tROLE\tTALOS\tKUBELET\tSTATE\tSPARE CPU\tSPARE MEMORY\tSPARE PODS\tDRAIN")

	for _, n := range r.Nodes {
		fmt.Fprintln(table, strings.Join([]string{
			n.Name, cmp.Or(n.Role, "-"), cmp.Or(n.TalosVersion, "-"), n.Kubelet, n.State(), n.SpareCPU(), n.SpareMemory(), n.SparePods(), n.Outlook(),
		}, "\t"))
	}

	_ = table.Flush()

	lines := append(strings.Split(text.String(), "\n"), r.Verdict())

	for _, f := range r.Findings {
		if f.Severity != finding.Info {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", f.Severity, f.Code, where(f), f)), " "))
		}
	}

	return lines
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
	if !n.Ready {
		state = "NotReady"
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
