package finding

import (
	"slices"
	"strings"
)

// Policy is the operator's judgement over findings. An entry is a code, or
// code:object for one object or node. The zero value changes nothing.
type Policy struct {
	Accept []string
	Refuse []string
}

// Apply returns the findings with the severities that the operator chose.
// An entry for one object outranks one for a whole code; in a tie, refusal wins.
func (p Policy) Apply(findings []Finding) []Finding {
	judged := slices.Clone(findings)

	for i, f := range judged {
		accepted, refused := precision(p.Accept, f), precision(p.Refuse, f)

		switch {
		case refused > noMatch && refused >= accepted:
			judged[i].Severity = Blocker
		case accepted > noMatch && f.Severity == Blocker && !f.Final:
			judged[i].Severity = Warning
		}
	}

	return judged
}

// Blocks reports whether any of the findings is a blocker once the policy is applied.
func (p Policy) Blocks(findings ...Finding) bool {
	return slices.ContainsFunc(p.Apply(findings), func(f Finding) bool { return f.Severity == Blocker })
}

// Accepts reports whether the operator accepts a code, for all or for the named node or object. The name may be empty.
func (p Policy) Accepts(code Code, name string) bool {
	return !p.Blocks(Finding{Code: code, Severity: Blocker, Object: name})
}

// EntryCode is the code that an entry of a policy names.
func EntryCode(entry string) Code {
	code, _, _ := strings.Cut(entry, ":")

	return Code(code)
}

const (
	noMatch = iota
	matchesCode
	matchesObject
)

func precision(entries []string, f Finding) int {
	best := noMatch

	for _, entry := range entries {
		code, object, narrowed := strings.Cut(entry, ":")

		switch {
		case Code(code) != f.Code:
		case !narrowed:
			best = matchesCode
		case object != "" && (object == f.Object || object == f.Node || object == f.Alias):
			return matchesObject
		}
	}

	return best
}
