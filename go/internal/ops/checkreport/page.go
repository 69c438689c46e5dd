package checkreport

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/k8s/forecast"
)

//go:embed page.html
var body string

// Save writes the report as JSON and HTML.
func (r Report) Save(dest string) (report.Files, error) {
	mebibytes := func(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

	return report.Save(dest, r.Cluster, r.Checked, r, report.Page(body, template.FuncMap{"size": mebibytes}))
}

// Versions lists the distinct versions of Talos and of the kubelets.
func (r Report) Versions() string {
	var talos, kubelets []string

	for _, n := range r.Nodes {
		talos, kubelets = append(talos, n.Talos()), append(kubelets, n.Kubelet)
	}

	distinct := func(versions []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(versions))), ", ")
	}

	return strings.TrimPrefix("Talos "+distinct(talos)+"; Kubernetes "+distinct(kubelets), "Talos -; ")
}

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
