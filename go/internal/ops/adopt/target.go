package adopt

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/generate"
	"daytwo.talos/internal/config/images"
)

// unfinished is what a node's patches must give: its live config, without what the description supplies. A version
// in a patch would keep the node from following the description, so its images lose their tags where that can be.
func unfinished(generator *generate.Generator, node folder.Node, live, base *document.Config) *document.Config {
	target := withValueOf(base, images.Install, live)

	for _, component := range machineconfig.Components {
		image := version.SplitImage(component.Image.Get(live))
		generated := version.SplitImage(component.Image.Get(base))

		switch {
		case image.Repository == "" || !component.RunsOn(live):
			target = withValueOf(base, component.Image, target)
		case image.Repository != generated.Repository && image.Tag == generated.Tag && image.Digest == "":
			target, _ = component.Image.Set(target, image.Repository) // The value is there to be replaced.
		}
	}

	// A name that is written in another way than the generator would write it stays in a patch.
	if unnamed := withoutHostname(target); document.Equal(generator.Finish(node, unnamed), generator.Finish(node, target)) {
		return unnamed
	}

	return target
}

// withValueOf gives a config another's value of a setting, if both keep the setting in the same place.
func withValueOf(other *document.Config, setting document.Setting, config *document.Config) *document.Config {
	if value := setting.Get(other); value != "" && setting.In(other) == setting.In(config) {
		if set, err := setting.Set(config, value); err == nil {
			return set
		}
	}

	return setting.Unset(config)
}

func withoutHostname(config *document.Config) *document.Config {
	roots := config.Roots()

	if at := slices.IndexFunc(roots, func(root *yaml.Node) bool { return document.IDOf(root).Kind == hostname.Kind }); at >= 0 && hostname.Get(config) != "" {
		document.Remove(roots[at], "hostname")
		document.Put(roots[at], "auto", document.Text("stable"))

		return document.New(roots...)
	}

	return document.Setting{Main: hostname.Main}.Unset(config)
}
