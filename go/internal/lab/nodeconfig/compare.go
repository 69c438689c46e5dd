package nodeconfig

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/config/configdiff"
	"github.com/siderolabs/talos/pkg/machinery/config/container"
	"github.com/siderolabs/talos/pkg/machinery/textdiff"

	"daytwo.talos/internal/lab/release"
)

// Diff compares two configs by meaning. Like Talos's own, it hides no secret.
func Diff(from, to *Config) (string, error) {
	if reflect.DeepEqual(from.documents, from.folded) && reflect.DeepEqual(to.documents, to.folded) {
		return configdiff.DiffConfigs(from, to)
	}
	return textdiff.Diff(string(from.documents.encode()), string(to.documents.encode()))
}

const (
	livePaths = `debug cluster machine.ca machine.acceptedCAs machine.time machine.certSANs machine.install
		machine.network machine.sysfs machine.sysctls machine.logging machine.controlPlane machine.kubelet
		machine.kernel machine.registries machine.pods machine.seccompProfiles machine.nodeAnnotations
		machine.nodeLabels machine.nodeTaints machine.features.kubernetesTalosAPIAccess machine.features.kubePrism
		machine.features.hostDNS`
	livePathsFrom19 = ` machine.features.imageCache machine.features.nodeAddressSortAlgorithm`
)

// CheckImmediate returns Talos's refusal if going from one config to the other needs a reboot.
func CheckImmediate(from, to *Config, node release.Version) error {
	if node.Minor >= 14 {
		return nil
	}
	paths := livePaths
	if node.Minor >= 9 {
		paths += livePathsFrom19
	}
	current, rest := from.folded.find(""), to.folded.find("")
	for path := range strings.FieldsSeq(paths) {
		rest = rest.with(path, current.get(path))
	}
	compared, err := Parse(documents{rest}.encode(), node)
	if err != nil {
		return err
	}
	if reflect.DeepEqual(from.RawV1Alpha1(), compared.RawV1Alpha1()) {
		return nil
	}
	diff, err := configdiff.DiffConfigs(container.NewV1Alpha1(from.RawV1Alpha1()), container.NewV1Alpha1(compared.RawV1Alpha1()))
	if err != nil {
		return err
	}
	return fmt.Errorf("this config change can't be applied in immediate mode\ndiff:\n%s", diff)
}
