package ansible

import (
	"fmt"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// PolicyOptions is embedded by modules that raise findings. It becomes the policy of the call's tracker.
type PolicyOptions struct {
	Accept []string `option:"accept" doc:"Finding codes that are to be warnings instead of blockers. V(code:object) accepts a finding for one object or node only."`
	Refuse []string `option:"refuse" doc:"Finding codes that are to be blockers instead of warnings. V(code:object) refuses a finding for one object or node only."`
}

type policyHolder interface{ policy() finding.Policy }

func (o PolicyOptions) policy() finding.Policy {
	return finding.Policy{Accept: o.Accept, Refuse: o.Refuse}
}

func policyProblems(policy finding.Policy) []string {
	return append(entryProblems("accept", policy.Accept), entryProblems("refuse", policy.Refuse)...)
}

func entryProblems(option string, entries []string) []string {
	var problems, known []string

	for _, code := range finding.Codes() {
		known = append(known, string(code))
	}

	for _, entry := range entries {
		code := finding.EntryCode(entry)

		switch {
		case entry == "": // Already reported as an empty item.
		case code.Meaning() == "":
			hint := "The codes are listed in docs/reference/findings.md."
			if match := text.Closest(string(code), known); match != "" {
				hint = "Did you mean " + match + "?"
			}

			problems = append(problems, fmt.Sprintf("option %s names %q, which is not a finding code. %s", option, finding.Shorten(string(code), longestQuoted), hint))
		case strings.TrimSpace(entry) == string(code)+":":
			problems = append(problems, fmt.Sprintf("option %s has %q, with no object after the colon", option, entry))
		}
	}

	return problems
}
