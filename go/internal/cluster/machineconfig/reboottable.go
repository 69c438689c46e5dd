package machineconfig

import (
	"slices"

	"daytwo.talos/internal/config/document"
)

// immediate lists the parts of the main document that Talos 1.9 to 1.13 change without a reboot.
var immediate = []string{
	"debug", "cluster", "machine.ca", "machine.acceptedCAs", "machine.time", "machine.certSANs", "machine.install",
	"machine.network", "machine.sysfs", "machine.sysctls", "machine.logging", "machine.controlPlane", "machine.kubelet",
	"machine.kernel", "machine.registries", "machine.pods", "machine.seccompProfiles",
	"machine.nodeAnnotations", "machine.nodeLabels", "machine.nodeTaints",
	"machine.features.kubernetesTalosAPIAccess", "machine.features.kubePrism", "machine.features.hostDNS",
	"machine.features.imageCache", "machine.features.nodeAddressSortAlgorithm",
}

// AsksForReboot is the answer that a node before 1.14 would give to these changes.
func AsksForReboot(changes []document.Change) bool {
	return slices.ContainsFunc(changes, func(change document.Change) bool {
		return change.Place().Kind() == document.V1Alpha1 && !change.Place().Within(immediate...)
	})
}
