package configure

import (
	"maps"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
)

// bootOnly lists what Talos reads only while it boots. Up to 1.13 a node asks for a reboot for
// most of those under machine, and for none of the others. From 1.14 it never asks.
var bootOnly = []string{
	"machine.files", "machine.env", "machine.disks", "machine.systemDiskEncryption", "machine.token",
	"machine.features.rbac", "machine.features.apidCheckExtKeyUsage", "machine.features.diskQuotaSupport",
	"cluster.etcd.extraArgs", "cluster.etcd.image", "cluster.etcd.subnet", "cluster.etcd.advertisedSubnets", "cluster.etcd.listenSubnets",
	"EnvironmentConfig:", "SecurityProfileConfig:",
}

// bootOnlyChanges names the differences between two configs that take effect only at boot.
func bootOnlyChanges(live, next *document.Config) []string {
	var names []string

	for _, change := range document.Diff(live, next) {
		// A worker may share a patch for etcd, which it does not run.
		if place := change.Place(); place.Within(bootOnly...) && (next.Role() == "controlplane" || !place.Within("cluster.etcd")) {
			names = append(names, change.Path)
		}
	}

	// Talos loads a new module at once, but unloads none, and so cannot give one other parameters.
	loaded, wanted := kernelModules(live), kernelModules(next)

	for _, module := range slices.Sorted(maps.Keys(loaded)) {
		if parameters, kept := wanted[module]; !kept || !slices.Equal(parameters, loaded[module]) {
			names = append(names, "the kernel module "+module)
		}
	}

	for _, volume := range identity.RekeyedVolumes(live, next) {
		names = append(names, "the encryption keys of "+volume)
	}

	return slices.Compact(names)
}

// kernelModules maps the modules of a config, in either form, to their parameters.
func kernelModules(config *document.Config) map[string][]string {
	type module struct {
		Name       string
		Parameters []string
	}

	var listed []module

	// What cannot be read is for the node to reject.
	_ = config.Decode(document.V1Alpha1, "machine.kernel.modules", &listed)

	for _, root := range config.Roots() {
		var own module

		if document.IDOf(root).Kind == "KernelModuleConfig" && root.Decode(&own) == nil {
			listed = append(listed, own)
		}
	}

	modules := map[string][]string{}
	for _, each := range listed {
		modules[each.Name] = each.Parameters
	}

	return modules
}

// deferrals are the settings that wait for something other than the reboot that a mode can give them.
var deferrals = []struct {
	places []string
	// live is an action that does take effect at once.
	live    document.Action
	message string
}{
	{places: []string{"machine.install.extraKernelArgs"}, message: "kernel arguments are written only by an install or an upgrade"},
	{
		places: []string{"cluster.inlineManifests", "KubeInlineManifestConfig:"}, live: document.Added,
		message: "Talos creates the objects of a manifest, but neither updates nor deletes them; talos_k8s_upgrade updates them",
	},
}

func deferred(node string, changes []document.Change) []finding.Finding {
	var findings []finding.Finding

	for _, deferral := range deferrals {
		at := slices.IndexFunc(changes, func(change document.Change) bool {
			return change.Place().Within(deferral.places...) && change.Action != deferral.live && change.Action != document.Reordered
		})
		if at >= 0 {
			findings = append(findings, finding.Finding{Code: Deferred, Severity: finding.Warning, Node: node, Object: changes[at].Path, Message: deferral.message})
		}
	}

	return findings
}

// deferredCredentials asks for no reboot, since Talos itself pulls with the new credentials at once.
func deferredCredentials(node string, changes []document.Change) []finding.Finding {
	at := slices.IndexFunc(changes, func(change document.Change) bool {
		place := change.Place()

		return place.Within("RegistryAuthConfig:") || place.Within("machine.registries.config") && place.ParentKey() == "auth"
	})
	if at < 0 {
		return nil
	}

	return []finding.Finding{{
		Code: Deferred, Severity: finding.Warning, Node: node, Object: changes[at].Path,
		Message: "the images of pods are pulled with the old registry credentials until the next boot", Remedy: "To have them used now, set mode: reboot.",
	}}
}
