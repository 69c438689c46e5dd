package nodeconfig

import (
	"errors"
	"fmt"

	"daytwo.talos/internal/lab/release"
)

// fieldsFrom113 are those that Talos 1.13 added to older kinds of document.
var fieldsFrom113 = map[string][]string{
	"":                     {"cluster.network.cni.flannel.kubeNetworkPoliciesEnabled"},
	"VolumeConfig":         {"mount"},
	"UserVolumeConfig":     {"mount"},
	"ExistingVolumeConfig": {"mount.secure", "mount.disableAccessTime"},
}

var sectionsWithArgs = []string{
	"machine.kubelet", "cluster.apiServer", "cluster.controllerManager", "cluster.scheduler", "cluster.proxy", "cluster.etcd",
}

// refuseLaterFields refuses what machinery reads, and a node before 1.13 does not.
func refuseLaterFields(doc *document, node release.Version) error {
	if node.Minor >= 13 {
		return nil
	}
	for _, path := range fieldsFrom113[doc.kind()] {
		if doc.get(path) != nil {
			return fmt.Errorf("unknown keys found during decoding:\n%s", path)
		}
	}
	for _, section := range sectionsWithArgs {
		args, _ := doc.get(section + ".extraArgs").(map[string]any)
		for _, value := range args {
			if _, isList := value.([]any); isList {
				return errors.New("yaml: unmarshal errors: cannot unmarshal !!seq into string")
			}
		}
	}
	return nil
}
