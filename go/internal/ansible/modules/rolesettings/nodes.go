package rolesettings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/hosts"
)

var (
	hostNotNode  = finding.Define("host_not_a_node", "A host of the play is meant to be a node, and the cluster has no such node.")
	hostsDiffer  = finding.Define("hosts_differ", "Hosts of one cluster have different values of a variable that holds for the whole run.")
	yesNoAnswers = map[string]bool{"true": true, "yes": true, "false": false, "no": false}
)

type nodeChoice struct {
	settings ansible.Settings
	hosts    []hosts.Host
	members  func() ([]cluster.Member, error)
}

// Choice is the nodes of a run.
type Choice struct {
	Idle      bool                `json:"idle" doc:"Whether the hosts leave no node to work on."`
	Hosts     map[string]string   `json:"hosts" doc:"By node, the host that stands for it. Empty if the hosts stand for the whole cluster."`
	Selection map[string][]string `json:"selection" doc:"The options C(nodes) and C(skip), where the hosts or the role's parts change them."`

	Findings []finding.Finding `json:"-"`
}

// Choose works out the nodes of a run from a role's settings and the play's hosts.
// It calls members only where the choice depends on them, since Kubernetes may be down.
func Choose(settings ansible.Settings, all []hosts.Host, members func() ([]cluster.Member, error)) (Choice, error) {
	return nodeChoice{settings: settings, hosts: all, members: members}.choose()
}

func (c nodeChoice) choose() (Choice, error) {
	nodesVariable, takesNodes := c.settings.Role.Variable(Selection, "nodes")
	_, takesSkip := c.settings.Role.Variable(Selection, "skip")

	var (
		members []cluster.Member
		err     error
	)

	if (takesNodes || takesSkip) && hosts.MayBeNodes(c.hosts) || skipSelectorOfParts(c.settings) != "" {
		if members, err = c.members(); err != nil {
			return Choice{}, err
		}
	}

	match, err := hosts.Resolve(c.hosts, members)

	switch {
	case err != nil || !takesNodes && !takesSkip:
		return Choice{}, err
	case match.WholeCluster:
		return c.wholeCluster(members, takesSkip)
	case nodesVariable.Required:
		return c.named(append(match.Nodes, match.Strays...))
	}

	chosen, err := c.selected(match.Nodes, members, takesNodes)

	for _, stray := range match.Strays {
		settings, _ := c.settings.Role.Decode(stray.Settings) // A host that is passed over may have any mistake.

		if _, itself := skipIn(settings); !itself && !slices.ContainsFunc(chosen.Selection["skip"], stray.Is) {
			chosen.Findings = append(chosen.Findings, finding.Finding{
				Code: hostNotNode, Severity: finding.Blocker, Object: stray.Name,
				Message: "it is among the play's hosts, but is none of the cluster's nodes: " + finding.Names(cluster.Names(members)) + ".",
				Remedy:  "Leave it out with --limit, or give it its node's address as ansible_host. Hosts that stand for whole clusters belong in talos_clusters.",
			})
		}
	}

	chosen.Selection["skip"] = slices.DeleteFunc(chosen.Selection["skip"], func(name string) bool {
		return slices.ContainsFunc(match.Strays, func(h hosts.Host) bool { return h.Is(name) })
	})

	return chosen, err
}

func (c nodeChoice) wholeCluster(members []cluster.Member, takesSkip bool) (Choice, error) {
	if !takesSkip {
		return Choice{}, nil
	}

	skip, itself := skipIn(c.settings)
	batch := slices.DeleteFunc(slices.Clone(c.hosts), func(h hosts.Host) bool { return h.Place != hosts.Batch })
	chosen := Choice{Idle: itself, Selection: map[string][]string{"skip": skip}, Findings: c.differences(batch, false)}

	if selector := skipSelectorOfParts(c.settings); selector != "" {
		kept, err := cluster.Selection{SkipSelector: selector}.Apply(members, members)
		if err != nil {
			return chosen, err
		}

		chosen.Selection["skip"] = union(skip, without(cluster.Names(members), cluster.Names(kept)))
		chosen.Findings = append(chosen.Findings, cluster.Selection{SkipSelector: selector}.Warnings(members)...)
	}

	return chosen, nil
}

// named is for a role that works only on nodes that it is given by name.
func (c nodeChoice) named(batch []hosts.Host) (Choice, error) {
	own, err := c.decode(batch)
	if err != nil {
		return Choice{}, err
	}

	var named []string

	for _, settings := range own {
		named = union(named, ansible.Setting[[]string](settings, Selection, "nodes"))

		if one := ansible.Setting[string](settings, Selection, "nodes"); one != "" {
			named = union(named, []string{one})
		}
	}

	named, err = hosts.Narrow(named, c.hosts)

	return Choice{Idle: len(named) == 0, Selection: map[string][]string{"nodes": named}, Findings: c.differences(batch, true)}, err
}

// selected is for a role that works on the hosts' nodes, as far as its variables select them too.
func (c nodeChoice) selected(batch []hosts.Host, members []cluster.Member, takesNodes bool) (Choice, error) {
	chosen := Choice{Hosts: map[string]string{}, Selection: map[string][]string{}, Findings: c.differences(batch, true)}

	own, err := c.decode(batch)
	if err != nil {
		return chosen, err
	}

	var listed, skip []string

	for i, settings := range own {
		entries, _, err := cluster.Listed(ansible.Setting[[]any](settings, Selection, "nodes"))
		if err != nil {
			return chosen, err
		}

		others, itself := skipIn(settings)
		listed, skip = union(listed, entries), union(skip, others)

		if itself {
			skip = union(skip, []string{batch[i].Node})
		}
	}

	for i, entry := range listed {
		if listed[i], err = cluster.NameOf(members, "nodes", entry); err != nil {
			return chosen, err
		}
	}

	// A skipped node may be named as its host is.
	for i, entry := range skip {
		if at := slices.IndexFunc(batch, func(h hosts.Host) bool { return h.Is(entry) }); at >= 0 {
			skip[i] = batch[at].Node
		}
	}

	var nodes []string

	kept := c.keptBySelectors(members)

	for _, host := range batch {
		if (len(listed) == 0 || slices.Contains(listed, host.Node)) && !slices.Contains(skip, host.Node) && slices.Contains(kept, host.Node) {
			nodes, chosen.Hosts[host.Node] = append(nodes, host.Node), host.Name
		}
	}

	if takesNodes {
		chosen.Selection["nodes"] = nodes
	} else {
		skip = union(skip, without(cluster.Names(members), nodes))
	}

	if _, takesSkip := c.settings.Role.Variable(Selection, "skip"); takesSkip {
		chosen.Selection["skip"] = skip
	}

	chosen.Idle = len(nodes) == 0

	return chosen, nil
}

// keptBySelectors leaves a selector that is wrong, or that keeps no node at all, for the planner to refuse.
func (c nodeChoice) keptBySelectors(members []cluster.Member) []string {
	kept, err := cluster.Selection{
		Selector:     ansible.Setting[string](c.settings, Selection, "selector"),
		SkipSelector: cmp.Or(ansible.Setting[string](c.settings, Selection, "skip_selector"), skipSelectorOfParts(c.settings)),
	}.Apply(members, members)
	if err != nil {
		kept = members
	}

	return cluster.Names(kept)
}

func (c nodeChoice) decode(batch []hosts.Host) ([]ansible.Settings, error) {
	own := make([]ansible.Settings, len(batch))

	for i, host := range batch {
		var err error
		if own[i], err = c.settings.Role.Decode(host.Settings); err != nil {
			return nil, fmt.Errorf("%w (on the host %s)", err, host.Name)
		}
	}

	return own, nil
}

// differences finds the variables that hosts disagree on, since the run can take only the first host's value.
func (c nodeChoice) differences(batch []hosts.Host, areNodes bool) []finding.Finding {
	own, err := c.decode(batch)
	if err != nil || len(own) == 0 {
		return nil
	}

	var findings []finding.Finding

	for i, settings := range own[1:] {
		for _, name := range differing(own[0], settings, areNodes) {
			if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Object == name }) {
				findings = append(findings, finding.Finding{
					Code: hostsDiffer, Severity: finding.Blocker, Object: name,
					Message: fmt.Sprintf("it differs between the hosts %s and %s, and one run takes one value.", batch[0].Name, batch[i+1].Name),
					Remedy:  "Run those hosts apart, with --limit or serial: 1.",
				})
			}
		}
	}

	return findings
}

func differing(a, b ansible.Settings, areNodes bool) []string {
	var names []string

	for _, group := range a.Role.Groups {
		for _, v := range group.Variables {
			// Hosts reach one cluster by different endpoints, and a report may be named after its host.
			exempt := group.Name == Access || v.Name == "report" || areNodes && (v.PerHost || group.Name == Selection && v.Name == "nodes")
			if !exempt && !reflect.DeepEqual(a.Raw(group.Name, v.Name), b.Raw(group.Name, v.Name)) {
				names = append(names, a.Role.VariableName(v))
			}
		}
	}

	for i := range a.Parts {
		names = append(names, differing(a.Parts[i], b.Parts[i], areNodes)...)
	}

	return names
}

// skipIn adds up the skip variables of a role and its parts. A plain yes means the host's own node.
func skipIn(settings ansible.Settings) (others []string, itself bool) {
	for _, each := range append([]ansible.Settings{settings}, settings.Parts...) {
		for _, entry := range ansible.Setting[[]string](each, Selection, "skip") {
			if yes, isAnswer := yesNoAnswers[strings.ToLower(entry)]; isAnswer {
				itself = itself || yes
			} else {
				others = union(others, []string{entry})
			}
		}
	}

	return others, itself
}

func skipSelectorOfParts(settings ansible.Settings) (selector string) {
	for _, part := range settings.Parts {
		selector = cmp.Or(selector, ansible.Setting[string](part, Selection, "skip_selector"))
	}

	return selector
}

func without(names, dropped []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(dropped, name) })
}
