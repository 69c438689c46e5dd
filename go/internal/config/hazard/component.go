package hazard

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"daytwo.talos/internal/config/document"
)

// component says where a config has the settings of a program, in the main document and in those of Talos 1.14.
type component struct {
	name         string
	controlPlane bool
	image, args  []string
	// gates are the feature gates in its config file.
	gates             []string
	disabled, enabled []string
}

var (
	apiServer = component{
		name: "kube-apiserver", controlPlane: true,
		image: []string{"cluster.apiServer.image", "KubeAPIServerConfig:image"},
		args:  []string{"cluster.apiServer.extraArgs", "KubeAPIServerConfig:extraArgs"},
	}
	controllerManager = component{
		name: "kube-controller-manager", controlPlane: true,
		image:    []string{"cluster.controllerManager.image", "KubeControllerManagerConfig:image"},
		args:     []string{"cluster.controllerManager.extraArgs", "KubeControllerManagerConfig:extraArgs"},
		disabled: []string{"machine.controlPlane.controllerManager.disabled"}, enabled: []string{"KubeControllerManagerConfig:enabled"},
	}
	scheduler = component{
		name: "kube-scheduler", controlPlane: true,
		image:    []string{"cluster.scheduler.image", "KubeSchedulerConfig:image"},
		args:     []string{"cluster.scheduler.extraArgs", "KubeSchedulerConfig:extraArgs"},
		disabled: []string{"machine.controlPlane.scheduler.disabled"}, enabled: []string{"KubeSchedulerConfig:enabled"},
	}
	proxy = component{
		name: "kube-proxy", controlPlane: true,
		image:    []string{"cluster.proxy.image", "KubeProxyConfig:image"},
		args:     []string{"cluster.proxy.extraArgs", "KubeProxyConfig:extraArgs"},
		gates:    []string{"KubeProxyConfig:config.featureGates"},
		disabled: []string{"cluster.proxy.disabled"}, enabled: []string{"KubeProxyConfig:enabled"},
	}
	kubelet = component{
		name:  "kubelet",
		image: []string{"machine.kubelet.image", "KubeletConfig:image"},
		args:  []string{"machine.kubelet.extraArgs", "KubeletConfig:extraArgs"},
		gates: []string{"machine.kubelet.extraConfig.featureGates", "KubeletConfig:config.featureGates"},
	}
	etcdServer = component{name: "etcd", controlPlane: true, args: []string{"cluster.etcd.extraArgs"}}

	components = []component{apiServer, controllerManager, scheduler, proxy, kubelet, etcdServer}
)

// runs is false for the control plane's settings on a worker, which has them when all nodes share a patch.
func (s subject) runs(c component) bool {
	return (s.ControlPlane || !c.controlPlane) && !s.is(true, c.disabled...) && !s.is(false, c.enabled...)
}

// setting is a flag, a feature gate, or an item of a flag's list.
type setting struct{ name, value, place string }

// flags lists the extra arguments of a component, if the subject covers it.
func (s subject) flags(c component) (flags []setting) {
	if !slices.ContainsFunc(s.components, func(own component) bool { return own.name == c.name }) {
		return nil
	}

	for _, place := range c.args {
		for _, args := range s.values(place) {
			for name, value := range document.Entries(args) {
				var values []string
				for _, item := range descend(value, nil) {
					values = append(values, item.Value)
				}

				// Kubernetes reads an underscore in a flag's name as a hyphen.
				flags = append(flags, setting{strings.ReplaceAll(name, "_", "-"), strings.Join(values, ","), place})
			}
		}
	}

	return flags
}

// items splits the flags of those names, whose values are lists such as A=true,B=false.
func (s subject) items(c component, names ...string) (items []setting) {
	for _, flag := range s.flags(c) {
		if !slices.Contains(names, flag.name) {
			continue
		}

		for item := range strings.SplitSeq(flag.value, ",") {
			name, value, _ := strings.Cut(item, "=")
			items = append(items, setting{strings.TrimSpace(name), strings.TrimSpace(value), flag.place + "." + flag.name})
		}
	}

	return items
}

// gates lists the feature gates that the config sets for any Kubernetes component.
func (s subject) gates() (gates []setting) {
	for _, c := range s.components {
		if c.name == etcdServer.name {
			continue
		}

		for _, gate := range s.items(c, "feature-gates") {
			gate.name = strings.TrimPrefix(gate.name, "kube:")
			gates = append(gates, gate)
		}

		for _, place := range c.gates {
			for _, name := range s.keys(place) {
				gates = append(gates, setting{name, s.text(place + "." + name), place})
			}
		}
	}

	return gates
}

func (s setting) isNamed(pattern string) bool {
	prefix, wildcard := strings.CutSuffix(pattern, "*")

	return s.name == pattern || wildcard && strings.HasPrefix(s.name, prefix)
}

// named matches the settings that have one of the names, which may end in a wildcard.
func named(settings []setting, names []string) (matches []match) {
	for _, found := range settings {
		if slices.ContainsFunc(names, found.isNamed) {
			matches = append(matches, match{found.name, fmt.Sprintf("its config has %s in %s", found.name, found.place)})
		}
	}

	return matches
}

func flags(c component, list string) Trigger {
	names := strings.Fields(list)

	return Trigger{
		Text: fmt.Sprintf("An extra argument of %s: %s", c.name, quoted(names)),
		find: func(s subject) []match { return named(s.flags(c), names) },
	}
}

func gates(list string) Trigger {
	names := strings.Fields(list)

	return Trigger{Text: "A feature gate: " + quoted(names), find: func(s subject) []match { return named(s.gates(), names) }}
}

func gatesSetTo(value bool, list string) Trigger {
	names := strings.Fields(list)

	return Trigger{Text: fmt.Sprintf("A feature gate set to %t: %s", value, quoted(names)), find: func(s subject) []match {
		return named(slices.DeleteFunc(s.gates(), func(gate setting) bool {
			set, err := strconv.ParseBool(gate.value)

			return err != nil || set != value
		}), names)
	}}
}

func admissionPlugins(list string) Trigger {
	names := strings.Fields(list)

	return Trigger{Text: "An admission plugin, enabled or disabled: " + quoted(names), find: func(s subject) []match {
		return named(s.items(apiServer, "enable-admission-plugins", "disable-admission-plugins"), names)
	}}
}

func apiVersions(list string) Trigger {
	names := strings.Fields(list)

	return Trigger{Text: "In the API server's `runtime-config`: " + quoted(names), find: func(s subject) []match {
		entries := s.items(apiServer, "runtime-config")
		for i, entry := range entries {
			// An entry may name one resource of the version.
			if strings.Count(entry.name, "/") > 1 {
				entries[i].name = path.Dir(entry.name)
			}
		}

		return named(entries, names)
	}}
}
