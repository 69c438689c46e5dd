package modules

import (
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

// configLayers are the variables that give configs and patches.
var configLayers = []string{"controlplane", "worker", "node_configs", "patches", "controlplane_patches", "worker_patches", "node_patches"}

var _ = declare(ansible.Role{
	Name:    "rolling_config",
	Summary: "Roll a machine config through a Talos cluster",
	Description: []string{
		"Has every node judge its config, and shows which will reboot. Then changes one node, the canary, and the others wave by wave, with health gates between. " +
			"At the first failure it gives that wave's nodes their previous configs and stops. It resumes when it is run again.",
	},
	Examples: `
- name: Roll out the configs in Git
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.rolling_config
      vars:
        rolling_config_controlplane: talos/controlplane.yaml
        rolling_config_worker: talos/worker.yaml
        rolling_config_node_patches:
          w1: [talos/w1.yaml]
`,
	Groups: []ansible.Group{
		// The modules that plan, make and undo the change each take this group whole.
		ansible.GroupOf[configChangeOptions]("change").Without("hosts").
			AddedIn("", configLayers...).
			PerHost(configLayers...).
			Doc("patches", "Patches for every node, as in M(daytwo.talos.talos_config).").
			Edit("mode", func(v *ansible.Variable) { v.Choices = []string{"auto", "no_reboot", "reboot", "staged"} }).
			Doc("mode", "How a change takes effect, as in M(daytwo.talos.talos_config).").
			Doc("backup_dir", "A folder that keeps each changed node's previous config, with its secrets. Without one, it is held in memory only."),
		ansible.GroupOf[configPlanOptions](rolesettings.Request).Only("canary_node").
			With(ansible.GroupOf[struct {
				CanarySoak time.Duration `option:"canary_soak" default:"30s" doc:"How long the cluster must stay healthy after the canary."`
				Restore    bool          `option:"restore" default:"true" doc:"Whether the nodes of a wave that failed get their previous configs back."`
			}]("")),
		accessGroup, selectionGroup.AddedIn(release020, "selector", "skip", "skip_selector", "batch_size", "canary"), drainGroup, policyGroup,
		gatesGroup.Doc("soak", "How long the cluster must stay healthy after each wave but the canary's."),
		scheduleGroup.AddedIn(release020, "confirm", "confirm_waves", "window", "report"), hooksGroup.AddedIn(release020), lockGroup,
	},
})
