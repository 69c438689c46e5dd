package nodeconfig

import (
	"fmt"

	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/configpatcher"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/generate"
	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"github.com/siderolabs/talos/pkg/machinery/config/machine"

	"daytwo.talos/internal/lab/release"
	"daytwo.talos/internal/lab/scenario"
)

const withoutAddons = `cluster: {proxy: {disabled: true}, coreDNS: {disabled: true}, network: {cni: {name: none}}}`

// Generate makes a machine's config in the form of its Talos version. Patches use the names of v1alpha1; those
// that are documents too new for machinery are appended.
func Generate(plan *scenario.Plan, node scenario.Machine, bundle *secrets.Bundle, endpoint string) (*Config, error) {
	version := node.Image.Version
	input, err := generate.NewInput(plan.Name, endpoint, plan.KubernetesVersion.String()[1:],
		generate.WithSecretsBundle(bundle),
		generate.WithVersionContract(&config.VersionContract{Major: 1, Minor: min(version.Minor, machineryMinor)}),
		generate.WithInstallDisk(node.Disks[0].Path()),
		generate.WithInstallImage(node.InstallImage),
		generate.WithAllowSchedulingOnControlPlanes(*plan.ScheduleOnControlPlanes))
	if err != nil {
		return nil, err
	}
	role, patches := machine.TypeWorker, node.Patches
	if node.ControlPlane {
		role = machine.TypeControlPlane
		if !plan.Addons {
			patches = append([]scenario.Patch{withoutAddons}, patches...)
		}
	}
	provider, err := input.Config(role)
	if err != nil {
		return nil, err
	}
	raw, err := patch(provider, patches)
	if err != nil {
		return nil, err
	}
	if version.Minor >= 14 {
		docs, err := decode(raw)
		if err != nil {
			return nil, err
		}
		raw = unfold(docs).encode()
	}
	cfg, err := Parse(raw, version)
	if err != nil {
		return nil, err
	}
	_, err = cfg.Check(version)
	return cfg, err
}

func patch(provider config.Provider, patches []scenario.Patch) ([]byte, error) {
	var appended string
	for i, text := range patches {
		if docs, _ := decode([]byte(text)); len(docs) > 0 && docs[0].kind() != "" && release.KindSince(docs[0].kind()) > machineryMinor {
			appended += "---\n" + string(docs.encode())
			continue
		}
		var err error
		if provider, err = applyPatch(provider, text); err != nil {
			return nil, fmt.Errorf("patch %d: %w", i+1, err)
		}
	}
	raw, err := provider.EncodeBytes(encoder.WithComments(encoder.CommentsDisabled))
	return append(raw, appended...), err
}

func applyPatch(provider config.Provider, text scenario.Patch) (config.Provider, error) {
	loaded, err := configpatcher.LoadPatch([]byte(text))
	if err != nil {
		return nil, err
	}
	output, err := configpatcher.Apply(configpatcher.WithConfig(provider), []configpatcher.Patch{loaded})
	if err != nil {
		return nil, err
	}
	return output.Config()
}
