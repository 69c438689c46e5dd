package tfplan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
)

// Nodes has entries of cluster.yaml's nodes, by name. An address that is not known yet is left out.
type Nodes map[string]map[string]any

// Address is empty if it is not known.
func (n Nodes) Address(name string) string {
	address, _ := n[name]["address"].(string)
	address, _, _ = strings.Cut(address, "/")

	return address
}

// Nodes reads the output that lists the nodes: as the state has it, and as it will be after the plan.
func (p *Plan) Nodes(output string) (before, after Nodes, err error) {
	change, found := p.Outputs[output]
	if !found || change.After == nil && change.AfterUnknown != true {
		return nil, nil, finding.Failf(finding.InvalidArgument, "terraform_output: the folder has no output %s. It is to give the nodes as cluster.yaml does", output)
	}

	if before, err = nodesOf(change.Before, nil); err == nil {
		after, err = nodesOf(change.After, change.AfterUnknown)
	}

	if err != nil {
		return nil, nil, finding.Failf(finding.InvalidArgument, "terraform_output: %s %w", output, err)
	}

	return before, after, nil
}

func nodesOf(value, unknown any) (Nodes, error) {
	nodes := Nodes{}

	switch listed := value.(type) {
	case map[string]any:
		// An entry that is unknown as a whole is only among the unknown ones.
		pending, _ := unknown.(map[string]any)
		for name := range pending {
			nodes[strings.ToLower(name)] = map[string]any{}
		}

		for name, entry := range listed {
			if nodes[strings.ToLower(name)], _ = entry.(map[string]any); nodes[strings.ToLower(name)] == nil {
				nodes[strings.ToLower(name)] = map[string]any{"address": entry}
			}
		}
	case []any:
		for _, item := range listed {
			entry, _ := item.(map[string]any)

			name, _ := entry["name"].(string)
			if name == "" || nodes[strings.ToLower(name)] != nil {
				return nil, fmt.Errorf("is a list, and each of its %d nodes needs a name of its own that is known before the apply", len(listed))
			}

			nodes[strings.ToLower(name)] = entry
		}
	default:
		if value != nil || unknown == true {
			return nil, fmt.Errorf("must be a map of nodes by name, and the names must be known before the apply")
		}
	}

	return nodes, nil
}

// Resize is a plan that may add and destroy machines, and do nothing else.
type Resize struct {
	// Creates and Deletes are resources' addresses.
	Creates, Deletes []string
	// Made are the nodes that the created resources name.
	Made     []string
	Findings []finding.Finding
}

// Resize judges a plan. It may delete only resources of the leaving nodes, and those that the scope allows.
func (p *Plan) Resize(scope Scope, staying, leaving Nodes) (resize Resize) {
	for _, r := range slices.Concat(p.Resources, p.Invocations) {
		change := Change{Address: r.Address, Action: r.action()}

		switch {
		case change.Action == "":
		case change.Action == actionCreate:
			resize.Creates = append(resize.Creates, r.Address)
			resize.Made = append(resize.Made, staying.namedBy(r.identity(r.Change.After))...)
		case scope.holdsSecrets(r):
			resize.Findings = append(resize.Findings, secretsTouched(change))
		case change.Action == actionDelete:
			resize.Deletes = append(resize.Deletes, r.Address)
			resize.Findings = append(resize.Findings, r.mayGo(scope, staying, leaving)...)
		case change.Action == actionReplace && len(staying.namedBy(r.identity(r.Change.Before))) > 0:
			resize.Findings = append(resize.Findings, destroysNode(r.Address, staying.namedBy(r.identity(r.Change.Before))))
		case !scope.allows(r.Address):
			resize.Findings = append(resize.Findings, stray(change))
		}
	}

	return resize
}

func (r resource) mayGo(scope Scope, staying, leaving Nodes) []finding.Finding {
	identity, all := r.identity(r.Change.Before), texts(r.Change.Before)

	switch {
	case len(staying.namedBy(identity)) > 0:
		return []finding.Finding{destroysNode(r.Address, staying.namedBy(identity))}
	case len(leaving.namedBy(identity)) > 0, len(leaving.namedBy(all)) > 0 && len(staying.namedBy(all)) == 0, scope.allows(r.Address):
		return nil
	default:
		return []finding.Finding{{
			Code: OutOfScope, Severity: finding.Blocker, Object: r.Address,
			Message: "the plan would delete it, and neither its key nor its attributes show it to be of a node that leaves, and of no other.",
			Remedy:  "If it is a node's, give that node state: absent. If it is no machine of the cluster, list it under terraform_allow.",
		}}
	}
}

func destroysNode(address string, nodes []string) finding.Finding {
	return finding.Finding{
		Code: OutOfScope, Severity: finding.Blocker, Final: true, Object: address,
		Message: "the plan would destroy it, and it is of " + finding.Names(nodes) + ", which is to stay.",
		Remedy:  "To make a machine anew, use the role replace_node.",
	}
}

// identity is what a resource is called: its key, and its name.
func (r resource) identity(attributes any) []string {
	return texts([]any{r.Index, descend(attributes, "name"), descend(attributes, "hostname")})
}

func texts(value any) (found []string) {
	switch typed := value.(type) {
	case string:
		text, _, _ := strings.Cut(strings.ToLower(typed), "/")

		return []string{text}
	case map[string]any:
		return texts(slices.Collect(maps.Values(typed)))
	case []any:
		for _, item := range typed {
			found = append(found, texts(item)...)
		}
	}

	return found
}

// namedBy lists the nodes whose name or address is among the texts.
func (n Nodes) namedBy(texts []string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(n)) {
		if address := n.Address(name); slices.Contains(texts, name) || address != "" && slices.Contains(texts, address) {
			names = append(names, name)
		}
	}

	return names
}
