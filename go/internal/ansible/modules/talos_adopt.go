package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/maintenance"
	"daytwo.talos/internal/ops/adopt"
	"daytwo.talos/internal/ops/configure"
	"daytwo.talos/internal/ops/converge"
)

type adoptOptions struct {
	talosAccess
	ansible.PolicyOptions
	encryptionOptions

	Skip    []string      `option:"skip" doc:"Nodes to leave out of the folder, by address or name."`
	Timeout time.Duration `option:"timeout" default:"30m" doc:"How long the whole task may take."`
}

type adoptResult struct {
	Dir        string                `json:"cluster_dir" doc:"The folder."`
	Files      []string              `json:"files" doc:"Its description and patches, from the folder. Empty if it was there already."`
	Secrets    string                `json:"secrets" doc:"The file of its secrets bundle."`
	Encryption secretfile.Encryption `json:"encryption" doc:"How the secrets are kept: V(plain), V(sops) or V(vault)."`
	Contract   string                `json:"contract" doc:"The form of the configs, such as V(v1.12)."`
	Table      []string              `json:"table" doc:"The same as lines of text."`
}

var _ = register(ansible.Module[adoptOptions, adoptResult]{
	Name:    "talos_adopt",
	Summary: "Write a running cluster's folder",
	Description: []string{
		"Reads every node, and writes into O(cluster_dir) the description, the secrets and the smallest patches that render the configs which the nodes have. " +
			"What may be a secret goes into patches of its own, encrypted as the bundle is.",
		"It first plans a C(converge) of that folder, and writes nothing unless the plan is empty. It changes nothing in the cluster, and never replaces a file.",
	},
	Notes: []string{"Needs the role C(os:admin)."},
	Added: release020,
	Examples: `
- name: Describe the cluster as a folder
  daytwo.talos.talos_adopt:
    cluster_dir: clusters/prod
    encryption: sops
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *adoptOptions, result *adoptResult) error {
		if opts.ClusterDir == "" {
			return finding.Failf(finding.InvalidArgument, "give cluster_dir, the folder to write")
		}

		source, err := folderSource(ctx, call, opts.ClusterDir, nil)
		if err != nil {
			return err
		}

		connected, err := opts.connect(call)
		if err != nil {
			return err
		}

		defer connected.Close()

		adopted, err := adopt.Run(ctx, connected, call.Tracker, adopt.Options{
			Source: source, Store: opts.store(call, source.Dir), Skip: opts.Skip,
			Converge: converge.Options{
				Config:      configure.Options{Check: true},
				Maintenance: maintenance.Options{Purpose: "an adoption", SkipDrain: true, RebootTimeout: opts.Timeout},
			},
		})
		if err != nil {
			return err
		}

		*result = adoptResult{Dir: source.Dir, Secrets: adopted.Secrets.Path, Encryption: adopted.Secrets.Encryption, Contract: "v" + adopted.Folder.Contract.Line()}
		for _, file := range adopted.Files {
			result.Files = append(result.Files, file.Path)
		}

		verb := "describes"
		if call.Check && len(result.Files) > 0 {
			verb = "would describe"
		}

		summary := source.Dir + " " + verb + " " + report.Count(len(adopted.Folder.Nodes), "node") + ", and a converge of it changes nothing."
		result.Table = append(append(report.Prose(summary), report.Labelled("Secrets", result.Secrets+" ("+string(result.Encryption)+")")...), report.Labelled("Files", result.Files...)...)
		call.Summarize("%s", summary)

		return nil
	},
})
