package health

import (
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/k8s/cordon"
)

// Problem is a finding, with what a baseline needs to know it again.
type Problem struct {
	finding.Finding

	// Keys are stable names for it. A problem that has grown has more of them,
	// and one without any is never excused.
	Keys []string
}

func problem(code finding.Code, node, object, message, remedy string, keys ...string) Problem {
	return Problem{
		Finding: finding.Finding{Code: code, Severity: finding.Blocker, Node: node, Object: object, Message: message, Remedy: remedy},
		Keys:    keys,
	}
}

// nodeDown is the key of a node that is out altogether. It excuses any lesser trouble on that node.
func nodeDown(node string) string { return "node " + node }

// Baseline lists the keys of the problems. It is never nil, since nil stands for one that was not read.
func Baseline(problems []Problem) []string {
	keys := []string{}
	for _, p := range problems {
		keys = append(keys, p.Keys...)
	}

	slices.Sort(keys)

	return slices.Compact(keys)
}

// Compare makes warnings of the problems that the baseline already had.
func Compare(problems []Problem, baseline []string) []finding.Finding {
	known := make(map[string]bool, len(baseline))
	for _, key := range baseline {
		known[key] = true
	}

	findings := make([]finding.Finding, len(problems))

	for i, p := range problems {
		isNew := slices.ContainsFunc(p.Keys, func(key string) bool { return !known[key] })
		findings[i] = p.Finding

		if len(p.Keys) > 0 && (!isNew || known[nodeDown(p.Node)]) {
			findings[i] = excused(p.Finding)
		}
	}

	return findings
}

// AtStart judges the problems that a run begins with. They are warnings,
// except for those without keys and for the operator's own gates.
func AtStart(problems []Problem, policy finding.Policy) []finding.Finding {
	findings := Compare(problems, Baseline(problems))

	for i, p := range problems {
		if p.Code == GateFailed && policy.Blocks(p.Finding) {
			findings[i] = p.Finding
			findings[i].Code = GateAlreadyFailing
			findings[i].Remedy = "Repair it, or go on regardless with accept: [gate_already_failing:" + p.Object + "]."
		}
	}

	return findings
}

// Postpone makes warnings of failed gates while all the unfinished nodes still have this collection's cordon.
// Storage and databases that are bound to a node cannot recover until the cordon is lifted, so waiting for them would never end.
func Postpone(findings []finding.Finding, members []cluster.Member, unfinished []string) []finding.Finding {
	inService := func(node string) bool {
		return !slices.ContainsFunc(members, func(m cluster.Member) bool {
			return m.Is(node) && m.Object != nil && cordon.Of(m.Object).Kind == cordon.Owned
		})
	}

	if len(unfinished) == 0 || slices.ContainsFunc(unfinished, inService) {
		return findings
	}

	findings = slices.Clone(findings)

	for i := range findings {
		if f := &findings[i]; f.Code == GateFailed && f.Severity == finding.Blocker {
			f.Severity, f.Remedy = finding.Warning, "It is checked again after "+finding.Names(unfinished)+", which an earlier run left cordoned."
		}
	}

	return findings
}

func excused(f finding.Finding) finding.Finding {
	f.Severity, f.Message = finding.Warning, f.Message+" It was so at the start."

	return f
}
