package checkreport

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/k8s/forecast"
)

//go:embed page.html
var body string

// Write writes the report as dest.json and dest.html.
func (r Report) Write(dest string) error { return report.Write(dest, r, report.Page(body, nil)) }

// A Row is one workload across the nodes.
type Row struct {
	Workload, Kind string
	// Cells has one entry per node, in the report's order.
	Cells []Cell
}

// A Cell is what draining one node does to one workload. It is empty if the workload has no pod there.
type Cell struct {
	// Class is one of the page's colours.
	Class      string
	Text, Hint string
}

// classes lists the cells' colours, gravest first.
var classes = []string{string(finding.Blocker), string(finding.Warning), "ok", "muted", ""}

// Grid lays the workloads out by node, those in trouble first.
func (r Report) Grid() []Row {
	type key struct{ workload, kind string }

	rows := map[key]Row{}

	for column, node := range r.Nodes {
		pods := map[key][]forecast.Pod{}
		for _, pod := range node.Pods {
			pods[key{pod.Workload, pod.Kind}] = append(pods[key{pod.Workload, pod.Kind}], pod)
		}

		for k, own := range pods {
			if _, found := rows[k]; !found {
				rows[k] = Row{Workload: k.workload, Kind: k.kind, Cells: make([]Cell, len(r.Nodes))}
			}

			rows[k].Cells[column] = cellOf(own, node.Findings)
		}
	}

	return slices.SortedFunc(maps.Values(rows), func(a, b Row) int {
		return cmp.Or(a.gravity()-b.gravity(), cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Kind, b.Kind))
	})
}

func (r Row) gravity() int {
	gravest := len(classes)
	for _, cell := range r.Cells {
		gravest = min(gravest, slices.Index(classes, cell.Class))
	}

	return gravest
}

func cellOf(pods []forecast.Pod, findings []finding.Finding) Cell {
	cell := Cell{Class: "muted", Text: tally(pods)}

	if slices.ContainsFunc(pods, func(pod forecast.Pod) bool { return pod.Outcome != forecast.Stays }) {
		cell.Class = "ok"
	}

	var hints []string

	for _, f := range findings {
		if f.Object != pods[0].Workload {
			continue
		}

		hints = append(hints, f.Message)

		if rank := slices.Index(classes, string(f.Severity)); rank >= 0 && rank < slices.Index(classes, cell.Class) {
			cell.Class = classes[rank]
		}

		if f.Code == forecast.Downtime {
			cell.Text += ", downtime"
		}
	}

	cell.Hint = strings.Join(hints, "\n")

	return cell
}
