package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/validate"
)

type configValidateOptions struct {
	ansible.PolicyOptions
	configSource

	Platform     string          `option:"platform" aliases:"mode" default:"metal" choices:"metal,cloud,container" doc:"Where the node runs. V(metal) needs an install disk."`
	TalosVersion version.Version `option:"talos_version" doc:"The Talos version that the config is for. After 1.13, a field that the collection does not know is a warning instead of a blocker."`
}

type configValidateResult struct {
	Role         string   `json:"role" doc:"V(controlplane) or V(worker)."`
	Validated    []string `json:"validated" doc:"The documents that were checked."`
	NotValidated []string `json:"not_validated" doc:"The documents that only a node can judge."`
}

var _ = register(ansible.Module[configValidateOptions, configValidateResult]{
	Name:    "talos_config_validate",
	Summary: "Validate a machine config without a node",
	Description: []string{
		"Applies O(patches) to a whole config and checks the result as Talos " + validate.SchemaVersion + " does. It needs no credentials and no network.",
		"Documents of newer kinds are checked only for being well-formed YAML, and are listed with a warning. " +
			"M(daytwo.talos.talos_config) in check mode has the node itself judge a config.",
	},
	ReadOnly: true,
	Examples: `
- name: Validate a node's config before it is merged
  daytwo.talos.talos_config_validate:
    src: talos/worker.yaml
    patches: [talos/w1.yaml]
    refuse: [config_warning]
`,
	Run: func(_ context.Context, call *ansible.Call, opts *configValidateOptions, result *configValidateResult) error {
		config, _, err := opts.load(call)
		if err != nil {
			return err
		}

		if config == nil {
			return finding.Failf(finding.InvalidArgument, "give src or content")
		}

		line := opts.TalosVersion.Line()
		request := validate.Options{
			Platform: opts.Platform,
			Newer:    line != validate.SchemaVersion && opts.TalosVersion.Compare(version.MustParse(validate.SchemaVersion+".0")) > 0,
		}

		if len(opts.Patches) == 0 {
			request.File = opts.Src
		}

		report := validate.Check(config, request)
		*result = configValidateResult{Role: config.Role(), Validated: report.Validated, NotValidated: report.NotValidated}

		call.Summarize("Checked %d of %d documents, and found nothing that stops them.", len(report.Validated), len(config.IDs()))

		return call.Tracker.Judge("The config is not valid.", report.Findings...)
	},
})
