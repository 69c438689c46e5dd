package ansible

import (
	"reflect"
	"slices"
)

// Variable is a role's variable. The role forwards it to modules as the option that it was made from.
type Variable struct {
	Option

	// Suffix follows the role's name and an underscore.
	Suffix string
	// Fallback is a variable that all roles share, and that applies where this one is not set.
	Fallback string
	// PerHost lets each host that stands for a node have a value of its own.
	PerHost bool
}

// Group is variables that are forwarded together. Its methods return changed
// copies, and panic on a suffix that it lacks, since groups are declared once at start-up.
type Group struct {
	Name      string
	Variables []Variable
}

// GroupOf makes a variable of each option in a struct.
func GroupOf[O any](name string) Group {
	group := Group{Name: name}
	for _, option := range optionsOf(reflect.TypeFor[O]()) {
		group.Variables = append(group.Variables, Variable{Option: option, Suffix: option.Name})
	}

	return group
}

func (g Group) index(suffix string) int {
	at := slices.IndexFunc(g.Variables, func(v Variable) bool { return v.Suffix == suffix })
	if at < 0 {
		panic("the group " + g.Name + " has no variable " + suffix)
	}

	return at
}

// Only keeps the variables named, in that order.
func (g Group) Only(suffixes ...string) Group {
	kept := Group{Name: g.Name}
	for _, suffix := range suffixes {
		kept.Variables = append(kept.Variables, g.Variables[g.index(suffix)])
	}

	return kept
}

// Without drops the variables named.
func (g Group) Without(suffixes ...string) Group {
	for _, suffix := range suffixes {
		at := g.index(suffix)
		g.Variables = slices.Delete(slices.Clone(g.Variables), at, at+1)
	}

	return g
}

// With adds another group's variables.
func (g Group) With(other Group) Group {
	g.Variables = slices.Concat(g.Variables, other.Variables)

	return g
}

// Edit changes one variable.
func (g Group) Edit(suffix string, edit func(*Variable)) Group {
	g.Variables = slices.Clone(g.Variables)
	edit(&g.Variables[g.index(suffix)])

	return g
}

// Default gives a variable another default than its option has.
func (g Group) Default(suffix, value string) Group {
	return g.Edit(suffix, func(v *Variable) { v.Default = value })
}

// Doc gives a variable another description than its option has.
func (g Group) Doc(suffix, doc string) Group {
	return g.Edit(suffix, func(v *Variable) { v.Doc = doc })
}

// Rename gives a variable another name than its option has.
func (g Group) Rename(suffix, to string) Group {
	return g.Edit(suffix, func(v *Variable) { v.Suffix = to })
}

// FallBack makes a variable default to a shared one. The module then judges whether a value is required.
func (g Group) FallBack(suffix, shared string) Group {
	return g.Edit(suffix, func(v *Variable) { v.Fallback, v.Required = shared, false })
}

// PerHost marks variables that may differ between the hosts of one cluster.
func (g Group) PerHost(suffixes ...string) Group {
	for _, suffix := range suffixes {
		g = g.Edit(suffix, func(v *Variable) { v.PerHost = true })
	}

	return g
}

// AddedIn notes the release in which the role gained the variables named, or with none named, all of them.
func (g Group) AddedIn(release string, suffixes ...string) Group {
	if len(suffixes) == 0 {
		for _, variable := range g.Variables {
			suffixes = append(suffixes, variable.Suffix)
		}
	}

	for _, suffix := range suffixes {
		g = g.Edit(suffix, func(v *Variable) { v.Added = release })
	}

	return g
}
