package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
	"daytwo.talos/internal/ops/configure"
)

// configSource is how a module is given a machine config and patches.
type configSource struct {
	Src     string `option:"src" path:"true" file:"config" doc:"Path of a whole machine config, in YAML or JSON, or as C(talosctl get machineconfig) saved it."`
	Content any    `option:"content" secret:"true" doc:"A whole machine config instead of O(src): text, a dictionary, or a list of documents."`
	Patches []any  `option:"patches" aliases:"patch" file:"config" doc:"Strategic merge or RFC 6902 patches, applied in order. Each is YAML data, text, or the path of a file with or without C(@) before it."`
}

// load returns the whole config with the patches applied, or only the patches if no config was given.
func (s configSource) load(call *ansible.Call) (*document.Config, []patch.Patch, error) {
	patches, err := patch.LoadAll(s.Patches)
	if err != nil || (s.Src == "" && s.Content == nil) {
		return nil, patches, err
	}

	source, err := s.source()
	if err != nil {
		return nil, nil, err
	}

	config, err := document.Load(source)
	if err != nil {
		return nil, nil, err
	}

	if line := config.MaskedLine(); line > 0 {
		return nil, nil, source.Errorf(line, "holds %s in place of a secret. Save a whole config with the dest of talos_config_info", document.Mask)
	}

	patched, err := patch.Apply(config, patches)
	if err != nil {
		return nil, nil, err
	}

	return patched.Config, nil, call.Tracker.Judge("The patches were not applied.", configure.IgnoredValues(patched)...)
}

func (s configSource) source() (document.Source, error) {
	if s.Src != "" && s.Content != nil {
		return document.Source{}, finding.Failf(finding.InvalidArgument, "give src or content, not both")
	}

	if s.Src != "" {
		return document.ReadFile(s.Src)
	}

	return document.SourceOfData("content", s.Content)
}
