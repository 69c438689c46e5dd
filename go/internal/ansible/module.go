// Package ansible is the contract between Ansible and a binary module:
// arguments in, one JSON result out, and no secret in either stream.
package ansible

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Module declares a module. O is a struct of options, tagged as Option
// describes; R is a struct of result keys, with json and doc tags.
type Module[O, R any] struct {
	// Name begins with k8s_ for a module of the k8s action group.
	Name        string
	Summary     string
	Description []string
	Notes       []string
	// Examples is a YAML list of tasks.
	Examples string
	// Added is the release that brought the module, if not the first.
	Added string
	// ReadOnly says that the module never changes anything.
	ReadOnly bool
	// Diff says that the module calls SetDiff or AddDiff.
	Diff bool
	// Run does the work. What it has put into result is returned on failure too.
	Run func(ctx context.Context, call *Call, opts *O, result *R) error
}

// verifier is implemented by options that ask for a check before the module runs.
type verifier interface {
	Verify(ctx context.Context, call *Call) error
}

// Definition is a module with its type parameters erased.
type Definition struct {
	Name        string
	Summary     string
	Description []string
	Notes       []string
	Examples    string
	Added       string
	ReadOnly    bool
	Diff        bool
	Result      reflect.Type

	options reflect.Type
	run     func(ctx context.Context, call *Call, opts, result any) error
}

// Definition erases the module's types, so that it can be kept beside others.
func (m Module[O, R]) Definition() Definition {
	return Definition{
		Name: m.Name, Summary: m.Summary, Description: m.Description, Notes: m.Notes,
		Examples: m.Examples, Added: m.Added, ReadOnly: m.ReadOnly, Diff: m.Diff,
		Result:  reflect.TypeFor[R](),
		options: reflect.TypeFor[O](),
		run: func(ctx context.Context, call *Call, opts, result any) error {
			if options, ok := opts.(verifier); ok {
				if err := options.Verify(ctx, call); err != nil {
					return err
				}
			}

			return m.Run(ctx, call, opts.(*O), result.(*R))
		},
	}
}

// Options lists the module's options in the order of their declaration.
func (d Definition) Options() []Option {
	return optionsOf(d.options)
}

// Group is the module's action group, or empty if it talks to no cluster.
// There are two, because `context` means something else in each.
func (d Definition) Group() string {
	group, _, _ := strings.Cut(d.Name, "_")

	if _, talos := findOption(d.Options(), "talosconfig"); group == "talos" && talos {
		return group
	}

	if group == "k8s" {
		return group
	}

	return ""
}

// Groups lists all action groups of the module. Beside its family, a talos_ module is in locked
// if it can work under a caller's lock, and in draining if it drains nodes before they go down.
func (d Definition) Groups() []string {
	family := d.Group()
	if family == "" {
		return nil
	}

	groups := []string{family}

	for _, group := range [][]string{{"locked", "lock_token", "lock_duration"}, {"draining", "delete_options", "drain", "reboot_timeout"}} {
		lacks := func(name string) bool { _, found := findOption(d.Options(), name); return !found }
		if family == "talos" && !slices.ContainsFunc(group[1:], lacks) {
			groups = append(groups, group[0])
		}
	}

	return groups
}

// Registry holds modules by name.
type Registry map[string]Definition

// Add registers a module, and panics if its name is taken.
func (r Registry) Add(module Definition) {
	if _, taken := r[module.Name]; taken {
		panic("module registered twice: " + module.Name)
	}

	r[module.Name] = module
}

// Names lists the modules in order.
func (r Registry) Names() []string {
	return slices.Sorted(maps.Keys(r))
}
