package ansible

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// host is what the inventory says about the task's host. Its settings go by the options' names.
type host struct {
	// Address is what a hand-written host stands for, in a module that cannot do without a node.
	Address string `json:"address"`
	// Plugin is how the inventory plugin reached the host's cluster.
	Plugin access `json:"plugin"`
	// Variables are the host variables that the roles read too.
	Variables access `json:"variables"`
	// Unusable says why a variable's value is missing from Variables.
	Unusable map[string]string `json:"unusable"`
	// Environment names what the task's own environment keyword sets.
	Environment []string `json:"environment"`
}

// access holds the options that say how to reach a cluster.
type access map[string]any

// unusable stands in for the value of a variable, which is an error only if it is needed.
type unusable string

var (
	talosFile = []string{"talosconfig", "talosconfig_content"}
	kubeFile  = []string{"kubeconfig", "kubeconfig_content"}

	talosSettings = append([]string{"talos_context", "endpoints"}, talosFile...)
	kubeSettings  = append([]string{"kube_context"}, kubeFile...)
)

// complete adds the host's credentials to arguments that lack them.
// It reports whether the talosconfig is the inventory's, which it also is when a role has forwarded it.
func (h host) complete(module Definition, arguments map[string]any) (inventoryTalosconfig bool, err error) {
	options, given := module.Options(), access{}

	for _, name := range slices.Concat(talosSettings, kubeSettings, []string{"host"}) {
		option, _ := findOption(options, name)

		for _, alias := range option.names() {
			given.fill(access{name: arguments[alias]}, name)
		}
	}

	variables := access{}
	maps.Copy(variables, h.Variables)

	for name, reason := range h.Unusable {
		variables[name] = unusable(reason)
	}

	chosen := maps.Clone(given)
	chosen.addPlugin(h.Plugin)
	chosen.addVariables(variables, h, module.Group() == "k8s")

	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		option, known := findOption(options, name)
		if !known || given.has(name) {
			continue
		}

		if reason, ok := chosen[name].(unusable); ok {
			return false, finding.Failf(finding.InvalidArgument, "%s did nothing: %s", module.Name, reason)
		}

		for _, alias := range option.Aliases {
			delete(arguments, alias)
		}

		arguments[option.Name] = chosen[name]
	}

	// An empty value is left to fail: it is a variable that was meant to name other nodes.
	if option, _ := findOption(options, "nodes"); option.Required && h.Address != "" &&
		!slices.ContainsFunc(option.names(), func(alias string) bool { _, ok := arguments[alias]; return ok }) {
		arguments[option.Name] = h.Address
	}

	return chosen.same(h.Plugin, talosFile...) || chosen.same(variables, talosFile...), nil
}

// addPlugin takes a context or endpoints only together with the file that they belong to.
func (a access) addPlugin(plugin access) {
	if !a.has(talosFile...) || a.same(plugin, talosFile...) {
		a.fill(plugin, talosSettings...)
	}

	if !a.has(kubeFile...) || a.same(plugin, kubeFile...) {
		a.fill(plugin, kubeSettings...)
	}
}

// addVariables takes nothing that may describe another cluster than the one that is chosen so far.
func (a access) addVariables(variables access, h host, kubernetesOnly bool) {
	if a.differs(variables, talosFile...) || !a.has(talosFile...) && slices.Contains(h.Environment, "TALOSCONFIG") {
		return
	}

	ownKubeconfig := a.has("host") || a.has(kubeFile...) && !a.same(variables, kubeFile...) ||
		!a.has(kubeFile...) && (slices.Contains(h.Environment, "KUBECONFIG") || slices.Contains(h.Environment, "K8S_AUTH_KUBECONFIG"))
	ownKubeContext := a.has("kube_context") && !a.same(variables, "kube_context")

	switch {
	case a.differs(variables, "talos_context"):
		a.fill(variables, talosFile...)

		return
	// The plugin's context is the one that listed the host.
	case a.same(h.Plugin, talosFile...):
	// A k8s module that was told its cluster needs no Talos, and the cluster may have none.
	case kubernetesOnly && (ownKubeconfig || ownKubeContext) && !a.has(talosFile...):
	default:
		a.fill(variables, talosSettings...)
	}

	switch {
	case ownKubeconfig && (variables.has(kubeFile...) || a.same(h.Plugin, kubeFile...)), a.has("host"):
	// The play may be about to write it. Until then Talos issues one.
	case a.has(talosFile...) && isMissing(variables["kubeconfig"]):
	default:
		a.fill(variables, kubeSettings...)
	}
}

func isMissing(value any) bool {
	path, _ := value.(string)
	_, err := text.Locate(path)

	return path != "" && errors.Is(err, fs.ErrNotExist) && len(filepath.SplitList(path)) == 1
}

func (a access) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		list, isList := a[name].([]any)

		return !unset(a[name]) && (!isList || len(list) > 0)
	})
}

func (a access) same(other access, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return a.has(name) && reflect.DeepEqual(a[name], other[name]) })
}

func (a access) differs(other access, names ...string) bool {
	return a.has(names...) && other.has(names...) && !a.same(other, names...)
}

func (a access) fill(from access, names ...string) {
	for _, name := range names {
		if !a.has(name) && from.has(name) {
			a[name] = from[name]
		}
	}
}
