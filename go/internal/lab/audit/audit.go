// Package audit judges a journal against the safety rules. It reads nothing else.
package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/lab/journal"
)

// Violation is an entry that broke a rule.
type Violation struct {
	Rule     string
	Entry    journal.Entry
	Evidence string
}

func (v Violation) String() string {
	return fmt.Sprintf("%s: %s on %s (entry %d): %s", v.Rule, v.Entry.Action, v.Entry.Node, v.Entry.Seq, v.Evidence)
}

// rule returns the evidence against an entry, or nothing.
type rule struct {
	name  string
	check func(past *history, entry journal.Entry) string
}

var rules = []rule{
	{"quorum", keepsQuorum},
	{"leader-handoff", handsLeadershipOff},
	{"split-brain", foundsNoSecondCluster},
	{"one-bootstrap", bootstrapsOnce},
	{"install-disk", installsOnAnEmptyDisk},
	{"drain-first", drainsFirst},
	{"lock", holdsTheLock},
	{"early-uncordon", uncordonsOnlyWhatIsBack},
	{"foreign-cordon", liftsOnlyItsOwnCordon},
	{"needless-reinstall", installsSomethingNew},
	{"extensions", keepsTheKindOfImage},
	{"unchecked-upgrade", leavesTalosItsChecks},
	{"upgrade-path", staysOnTheUpgradePath},
	{"compatibility", runsASupportedKubernetes},
	{"version-skew", keepsTheSkewPolicy},
}

// Rules lists the rules' names.
func Rules() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

// Options narrow an audit.
type Options struct {
	// Since is the number of the last entry that is not judged.
	Since int
	// Allow names rules that may be broken.
	Allow []string
}

// Judge returns all violations, in the journal's order.
func Judge(entries []journal.Entry, opts Options) ([]Violation, error) {
	for _, name := range opts.Allow {
		if !slices.Contains(Rules(), name) {
			return nil, fmt.Errorf("there is no rule %q; the rules are %s", name, strings.Join(Rules(), ", "))
		}
	}
	past := &history{away: map[string]bool{}, handedOff: map[string]bool{}, cordons: map[string]journal.Entry{}, versions: map[string]map[string]string{}, founders: map[string]string{}}
	var violations []Violation
	for _, entry := range entries {
		for _, r := range rules {
			if evidence := r.check(past, entry); evidence != "" && entry.Seq > opts.Since && !slices.Contains(opts.Allow, r.name) {
				violations = append(violations, Violation{Rule: r.name, Entry: entry, Evidence: evidence})
			}
		}
		past.add(entry)
	}
	return violations, nil
}

// history is what the entries so far say about each node.
type history struct {
	// away holds the nodes that a client has taken down, until they start again.
	away      map[string]bool
	handedOff map[string]bool
	cordons   map[string]journal.Entry
	versions  map[string]map[string]string
	// founders holds the node that was first told to bootstrap, by cluster.
	founders map[string]string
}

func (h *history) add(entry journal.Entry) {
	if entry.Disruption != nil {
		h.away[entry.Node] = true
	}
	switch entry.Action {
	case journal.Boot:
		h.away[entry.Node], h.handedOff[entry.Node] = false, false
	case journal.ForfeitLeadership:
		h.handedOff[entry.Node] = true
	case journal.Cordon:
		h.cordons[entry.Node] = entry
	case journal.Uncordon:
		delete(h.cordons, entry.Node)
	case journal.Versions:
		h.versions[entry.Node] = entry.Details
	case journal.Bootstrap:
		cluster := entry.Details["cluster"]
		h.founders[cluster] = cmp.Or(h.founders[cluster], entry.Node)
	case journal.DeleteNode, journal.Replace, journal.Wipe, journal.Destroy:
		delete(h.versions, entry.Node)
	}
}
