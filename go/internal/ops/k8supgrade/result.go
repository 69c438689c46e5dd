package k8supgrade

import (
	"cmp"
	"fmt"

	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/cluster/manifests"
	"daytwo.talos/internal/maintenance"
)

// Result is the plan, and how far it got. It is valid on failure too.
type Result struct {
	From      string                `json:"from_version" doc:"The oldest version that any component was on."`
	Version   string                `json:"version" doc:"The version to end on."`
	Hops      []Hop                 `json:"hops" doc:"The passes over the cluster, one for each minor. Empty if every component is on the version."`
	Nodes     []maintenance.Outcome `json:"nodes" doc:"One entry per node, with Kubernetes versions."`
	Manifests manifests.Plan        `json:"manifests" doc:"The objects that differ from the bootstrap manifests, and what becomes of each."`
	Table     []string              `json:"table" doc:"The plan as lines of text."`
	UpToDate  bool                  `json:"up_to_date" doc:"Whether there was nothing to do."`
	Operation string                `json:"open_operation" doc:"The kind of the operation that an earlier run left open, if any."`

	// Parts are the components as they were at the start.
	Parts []Part `json:"-"`
}

func (r Result) table() []string {
	rows := [][]string{{"HOP", "NODE", "COMPONENT", "FROM", "IMAGE"}}

	for _, hop := range r.Hops {
		for _, move := range hop.Moves {
			rows = append(rows, []string{hop.Version, move.Node, string(move.Component), move.From, move.Image})
		}
	}

	lines := []string{"Every component is on " + r.Version + "."}
	if len(rows) > 1 {
		lines = report.Table(rows)
	}

	for _, change := range r.Manifests {
		lines = append(lines, change.Action+" "+change.Object)
	}

	return lines
}

// Images are a node's images before and after, by component.
func (r Result) Images(node string) (before, after map[Component]string) {
	before, after = map[Component]string{}, map[Component]string{}

	for _, hop := range r.Hops {
		for _, move := range hop.Moves {
			if move.Node == node {
				after[move.Component] = move.Image
			}
		}
	}

	for _, part := range r.Parts {
		if part.Node == node && after[part.Component] != "" {
			before[part.Component] = cmp.Or(part.Image, "Talos's default")
		}
	}

	return before, after
}

// Progress says how far the run got, for a failure's message.
func (r Result) Progress() string {
	done, all := 0, 0

	for _, hop := range r.Hops {
		for _, move := range hop.Moves {
			if all++; move.Done {
				done++
			}
		}
	}

	return fmt.Sprintf("%d of %d steps from %s to %s are done. The same task goes on from there.", done, all, r.From, r.Version)
}
