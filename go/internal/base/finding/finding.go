// Package finding is the vocabulary in which every check reports: what is
// wrong, how much it matters, and what to do about it.
package finding

import (
	"cmp"
	"slices"
)

// Severity says whether a finding stops the work.
type Severity string

// The severities, gravest first.
const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Finding is one fact about a cluster that an operator should know.
type Finding struct {
	Code     Code     `json:"code" doc:"Stable name of this kind of finding, for O(accept) and O(refuse)."`
	Severity Severity `json:"severity" doc:"V(blocker), V(warning) or V(info)."`
	Node     string   `json:"node" doc:"The node concerned, if there is one."`
	Object   string   `json:"object" doc:"The object concerned, if there is one."`
	Message  string   `json:"message" doc:"What was found, with the evidence."`
	Remedy   string   `json:"remedy" doc:"What to do about it."`

	// Final marks a blocker that no option can waive, since going on cannot work.
	Final bool `json:"-"`
	// Alias is a second object under which a policy can name the finding.
	Alias string `json:"-"`
}

// Sorted returns the findings gravest first, without repeats.
func Sorted(findings []Finding) []Finding {
	sorted := append([]Finding{}, findings...)
	slices.SortFunc(sorted, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Severity.rank(), b.Severity.rank()),
			cmp.Compare(a.Node, b.Node),
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Message, b.Message),
		)
	})

	return slices.Compact(sorted)
}

// Blockers returns the findings that stop the work, sorted.
func Blockers(findings []Finding) []Finding {
	return slices.DeleteFunc(Sorted(findings), func(f Finding) bool { return f.Severity != Blocker })
}

func (s Severity) rank() int {
	return slices.Index([]Severity{Blocker, Warning, Info}, s)
}
