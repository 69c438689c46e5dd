package tfplan

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
)

// Scope is what a plan may do.
type Scope struct {
	// Replace lists the addresses that the plan must replace.
	Replace []string
	// Allow lists further addresses that it may touch. A * stands for any text.
	Allow []string
	// Secrets lists addresses that hold the machine secrets, besides those that say so by their type or name.
	Secrets []string
	// Keep lists attributes that a replaced resource must keep.
	Keep []string
}

// Change is one thing that a plan does.
type Change struct {
	Address  string            `json:"address" doc:"The resource's address."`
	Action   string            `json:"action" doc:"Such as V(replace), V(create), V(update), V(delete), V(import) or V(move)."`
	Identity map[string]string `json:"identity" doc:"For a resource in O(replace), the planned values of the attributes in O(keep). Sensitive ones are withheld."`
}

// Check lists what the plan does, and all that is wrong with it.
func (p *Plan) Check(scope Scope) (changes []Change, findings []finding.Finding) {
	for _, r := range p.Resources {
		action := r.action()
		if action == "" {
			continue
		}

		change := Change{Address: r.Address, Action: action, Identity: map[string]string{}}

		switch {
		case scope.holdsSecrets(r):
			findings = append(findings, secretsTouched(change))
		case slices.Contains(scope.Replace, r.Address):
			findings = append(findings, r.keeps(scope.Keep, change.Identity)...)
		case !scope.allows(r.Address):
			findings = append(findings, stray(change))
		}

		changes = append(changes, change)
	}

	for _, invocation := range p.Invocations {
		change := Change{Address: invocation.Address, Action: "invoke", Identity: map[string]string{}}
		changes = append(changes, change)

		if !scope.allows(change.Address) {
			findings = append(findings, stray(change))
		}
	}

	for _, address := range scope.Replace {
		findings = append(findings, p.replaces(address)...)
	}

	return changes, append(findings, p.hasSecrets(scope)...)
}

func (s Scope) holdsSecrets(r resource) bool {
	named := func(address string) bool { return covers(address, r.Address) || covers(address, r.PreviousAddress) }

	return r.Mode != "data" && (strings.Contains(r.Type+"."+r.Name, "machine_secrets") || slices.ContainsFunc(s.Secrets, named))
}

// covers lets the address of a resource or a module stand for all that is in it.
func covers(outer, address string) bool {
	return address == outer || strings.HasPrefix(address, outer+"[") || strings.HasPrefix(address, outer+".")
}

func (s Scope) allows(address string) bool {
	return slices.ContainsFunc(s.Allow, func(pattern string) bool {
		// Not path.Match, to which the brackets of an index are special.
		matched, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", address)

		return matched
	})
}

func secretsTouched(change Change) finding.Finding {
	return finding.Finding{
		Code: OutOfScope, Severity: finding.Blocker, Final: true, Object: change.Address,
		Message: fmt.Sprintf("the plan would %s the machine secrets. A node made from other secrets cannot join this cluster.", change.Action),
		Remedy:  "Do not apply it. Check that this is the cluster's own state, and find out what changed the secrets' arguments.",
	}
}

func stray(change Change) finding.Finding {
	return finding.Finding{
		Code: OutOfScope, Severity: finding.Blocker, Object: change.Address,
		Message: fmt.Sprintf("the plan would %s it, and it is not among the addresses given.", change.Action),
		Remedy:  "Apply unrelated changes by themselves first. If it depends on the machine, list it under allow.",
	}
}

// keeps notes the planned identity, and finds where it differs. A value that is known only after the apply cannot be judged.
func (r resource) keeps(paths []string, identity map[string]string) []finding.Finding {
	var findings []finding.Finding

	for _, path := range paths {
		before, after := descend(r.Change.Before, path), descend(r.Change.After, path)
		if after == nil {
			continue
		}

		identity[path] = r.shown(after, path)

		if before != nil && !reflect.DeepEqual(before, after) {
			findings = append(findings, finding.Finding{
				Code: IdentityChanged, Severity: finding.Blocker, Object: r.Address,
				Message: fmt.Sprintf("%s would change from %s to %s.", path, r.shown(before, path), identity[path]),
				Remedy:  "Restore the declared value. For a migration that was reviewed, accept: [plan_changes_identity].",
			})
		}
	}

	return findings
}

func (p *Plan) replaces(address string) []finding.Finding {
	var (
		action string
		others []string
	)

	for _, r := range p.Resources {
		if r.Address == address && r.Deposed == "" {
			action = cmp.Or(r.action(), "keep")
		} else if r.action() == actionReplace {
			others = append(others, r.Address)
		}
	}

	missed := finding.Finding{
		Code: OutOfScope, Severity: finding.Blocker, Final: true, Object: address,
		Message: fmt.Sprintf("the plan would %s it, not replace it.", action),
		Remedy:  "Plan with -replace and this address, spelled as `state list` prints it.",
	}

	switch action {
	case actionReplace:
		return nil
	case actionCreate:
		return []finding.Finding{{
			Code: AlreadyDestroyed, Severity: finding.Warning, Object: address,
			Message: "it is not in the state, so the plan creates it and destroys nothing.",
			Remedy:  "That is right after an apply that was cut off. Otherwise check that this is the cluster's own state.",
		}}
	case "":
		missed.Message = fmt.Sprintf("the plan has no such resource. It replaces: %s.", cmp.Or(finding.Names(others), "nothing"))
	}

	return []finding.Finding{missed}
}

func (p *Plan) hasSecrets(scope Scope) []finding.Finding {
	stored := p.PriorState.Values.Root.all()

	for _, r := range p.Resources {
		if r.Change.Before != nil {
			stored = append(stored, r)
		}
	}

	var findings []finding.Finding

	for _, address := range scope.Secrets {
		if !slices.ContainsFunc(stored, func(r resource) bool { return covers(address, r.Address) }) {
			findings = append(findings, finding.Finding{
				Code: SecretsMissing, Severity: finding.Blocker, Object: address,
				Message: "it should hold the machine secrets, and is not in the state.",
				Remedy:  "Check the workspace and the backend. If the state was lost, restore it first.",
			})
		}
	}

	if len(scope.Secrets) == 0 && !slices.ContainsFunc(stored, scope.holdsSecrets) {
		findings = append(findings, finding.Finding{
			Code: SecretsMissing, Severity: finding.Warning,
			Message: "the state has no talos_machine_secrets resource.",
			Remedy:  "If another resource holds the secrets, name it under secrets, so that it is protected.",
		})
	}

	return findings
}
