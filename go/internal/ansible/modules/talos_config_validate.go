package modules

import (
	"context"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/identity"
	"daytwo.talos/internal/config/validate"
)

type configValidateOptions struct {
	ansible.PolicyOptions
	configSource

	Previous     string          `option:"previous" path:"true" file:"config" added:"0.2.0" doc:"Path of the config that the node has now, such as a backup. With it, a change of the node's or the cluster's identity is found too."`
	Platform     string          `option:"platform" aliases:"mode" default:"metal" choices:"metal,cloud,container" doc:"Where the node runs. V(metal) needs an install disk."`
	TalosVersion version.Version `option:"talos_version" doc:"The Talos version that the config is for. What only a later minor knows is refused. After 1.13, a field that the collection does not know is a warning instead of a blocker."`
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
		"It also refuses what Talos accepts and then fails on, such as a file outside C(/var) or a flag that Talos keeps to itself.",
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
		config, err := opts.load(call)
		if err != nil {
			return err
		}

		if config == nil {
			return finding.Failf(finding.InvalidArgument, "give src or content")
		}

		findings, err := opts.compare(config)
		if err != nil {
			return err
		}

		line := opts.TalosVersion.Line()
		request := validate.Options{
			Platform: opts.Platform, Talos: opts.TalosVersion,
			Newer: line != validate.SchemaVersion && opts.TalosVersion.Compare(version.MustParse(validate.SchemaVersion+".0")) > 0,
		}

		if len(opts.Patches) == 0 {
			request.File = opts.Src
		}

		report := validate.Check(config, request)
		*result = configValidateResult{Role: config.Role(), Validated: report.Validated, NotValidated: report.NotValidated}

		call.Summarize("Checked %d of %d documents, and found nothing that stops them.", len(report.Validated), len(config.IDs()))

		return call.Tracker.Judge("The config is not valid.", append(findings, report.Findings...)...)
	},
})

func (o *configValidateOptions) compare(config *document.Config) ([]finding.Finding, error) {
	previous, err := wholeConfigOptions{Src: o.Previous}.whole()
	if err != nil || previous == nil {
		return nil, err
	}

	return identity.Compare(identity.Node{}, previous, config), nil
}
