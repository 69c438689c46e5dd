// Package modules declares the collection's modules, one in each file: its
// options, its result, and the wiring to the package that does the work.
package modules

import "daytwo.talos/internal/ansible"

var registry = ansible.Registry{}

// All returns every module by name.
func All() ansible.Registry {
	return registry
}

// register is called as `var _ = register(...)`, so that there is no list to keep up.
func register[O, R any](module ansible.Module[O, R]) struct{} {
	registry.Add(module.Definition())

	return struct{}{}
}
