package cluster

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
)

// Selection narrows a list of members. The zero value keeps all.
type Selection struct {
	Selector     string
	Skip         []string
	SkipSelector string
}

// Apply keeps the members that are selected and not skipped. All is the whole
// cluster: a skipped name that it lacks is a typing mistake that would let the real node go down.
func (s Selection) Apply(members, all []Member) ([]Member, error) {
	selector, err := labels.Parse(s.Selector)
	if err != nil {
		return nil, finding.Failf(finding.InvalidArgument, "selector: %w", err)
	}

	skipSelector := labels.Nothing()

	if s.SkipSelector != "" {
		if skipSelector, err = labels.Parse(s.SkipSelector); err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "skip_selector: %w", err)
		}
	}

	var skipped []string

	for _, text := range s.Skip {
		name, err := NameOf(all, "skip", text)
		if err != nil {
			return nil, err
		}

		skipped = append(skipped, name)
	}

	kept := slices.DeleteFunc(slices.Clone(members), func(m Member) bool {
		set := labels.Set(m.Labels())

		return slices.Contains(skipped, m.Name) || !selector.Matches(set) || skipSelector.Matches(set)
	})
	if len(kept) == 0 {
		return nil, finding.Failf(finding.InvalidArgument, "selector, skip and skip_selector leave none of %s", finding.Names(Names(members)))
	}

	return kept, nil
}

// NoMatch is the code for a selector that has no effect.
var NoMatch = finding.Define("selector_matches_nothing", "The skip_selector matches no node, so it keeps none out of the run.")

// Warnings points out a skip_selector that skips nothing: after a typing mistake, the nodes that it meant would go down.
func (s Selection) Warnings(all []Member) []finding.Finding {
	selector, err := labels.Parse(s.SkipSelector)
	if s.SkipSelector == "" || err != nil || slices.ContainsFunc(all, func(m Member) bool { return selector.Matches(labels.Set(m.Labels())) }) {
		return nil
	}

	return []finding.Finding{{
		Code: NoMatch, Severity: finding.Warning,
		Message: fmt.Sprintf("skip_selector %q matches no node, so it skips none", s.SkipSelector),
		Remedy:  "Compare it with the nodes' labels, which talos_info shows.",
	}}
}

// NameOf finds the name of the member that an option names by name or address.
func NameOf(members []Member, option, text string) (string, error) {
	host, err := address.ParseNode(text)
	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "%s: %w", option, err)
	}

	at := find(members, host)
	if at < 0 {
		return "", finding.Failf(finding.InvalidArgument, "%s: %q is not a node of this cluster, which has %s", option, text, finding.Names(Names(members)))
	}

	return members[at].Name, nil
}
