package modules

import (
	"context"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/ops/render"
)

type configRenderOptions struct {
	ansible.PolicyOptions

	ClusterDir  string        `option:"cluster_dir" path:"true" file:"folder" doc:"The cluster folder. The default is the variable C(talos_cluster_dir)."`
	ClusterData any           `option:"cluster_data" doc:"What C(cluster.yaml) holds, or a part of it, as a dictionary. It outranks the file. The default is the variable C(talos_cluster_data)."`
	Secrets     string        `option:"secrets" path:"true" file:"text" doc:"Path of the secrets bundle, if it is not in the folder."`
	Dest        string        `option:"dest" path:"true" doc:"The folder that gets one C(<node>.yaml) each, with mode 0600. Without it, the configs are only checked."`
	Only        []string      `option:"only" doc:"The names of the nodes to render. The default is all that are present."`
	Timeout     time.Duration `option:"timeout" default:"10m" doc:"How long the whole task may take."`
}

type configRenderResult struct {
	Files   map[string]string `json:"files" doc:"By node name, the path of its config. It fits C(rolling_config_node_configs)."`
	Written []string          `json:"written" doc:"The nodes whose files were written, or in check mode would be."`
}

var _ = register(ansible.Module[configRenderOptions, configRenderResult]{
	Name:    "talos_config_render",
	Summary: "Render a cluster folder as machine configs",
	Description: []string{
		"Generates each node's config from the folder's description and secrets, applies its patches, and checks the result as M(daytwo.talos.talos_config_validate) does. " +
			"If any config is refused, none is written.",
		"It needs no network and makes no secret, and the same folder always gives the same bytes. The file of a node with C(state: absent) is deleted.",
	},
	Notes: []string{"The files hold the cluster's secrets in plain text. In a Git checkout, a O(dest) that the module makes gets a C(.gitignore)."},
	Added: release020,
	Diff:  true,
	Examples: `
- name: Render the configs
  daytwo.talos.talos_config_render:
    cluster_dir: clusters/prod
    dest: build/prod
  register: rendered
`,
	Run: func(ctx context.Context, call *ansible.Call, opts *configRenderOptions, result *configRenderResult) error {
		source, err := folderSource(ctx, call, opts.ClusterDir, opts.ClusterData)
		if err != nil {
			return err
		}

		described, err := folder.Load(source)
		if err != nil {
			return err
		}

		bundle, err := opts.bundle(ctx, call, source.Dir)
		if err != nil {
			return err
		}

		files, err := render.Run(ctx, call.Tracker, described, bundle, render.Options{Dest: opts.Dest, Only: opts.Only, Check: call.Check, Diff: call.Diff})
		result.Files = map[string]string{}

		for _, file := range files {
			if file.Path != "" {
				result.Files[file.Node] = file.Path
			}

			if file.Written {
				result.Written = append(result.Written, file.Node)
			}

			if before, after := document.Sides(file.Changes); len(file.Changes) > 0 {
				call.AddDiff(file.Path, before, after)
			}
		}

		call.Summarize("Rendered %s, of which %d changed.", report.Count(len(files), "config"), len(result.Written))

		return err
	},
})

func (o *configRenderOptions) bundle(ctx context.Context, call *ansible.Call, dir string) (*secrets.Bundle, error) {
	store := encryptionOptions{}.store(call, dir)

	switch {
	case o.Secrets != "":
		var err error
		if store.Path, err = text.Locate(o.Secrets); err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "secrets: %w", err)
		}
	case dir == "":
		return nil, finding.Failf(finding.InvalidArgument, "without cluster_dir, give secrets")
	}

	saved, err := store.Load(ctx)
	if err == nil && saved.Bundle == nil {
		err = saved.Missing()
	}

	return saved.Bundle, err
}
