package modules

import (
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

var _ = declare(ansible.Role{
	Name:    "adopt",
	Summary: "Describe a running cluster as a folder",
	Description: []string{
		"Writes the description, the secrets and the smallest patches from which C(converge) would change nothing. It changes nothing in the cluster.",
		"It leaves the result of M(daytwo.talos.talos_adopt) in C(adopt_result).",
	},
	Added: release020,
	Examples: `
- name: Put the cluster into Git, with its secrets under SOPS
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.adopt
      vars:
        adopt_cluster_dir: clusters/prod
        adopt_encryption: sops
`,
	Groups: []ansible.Group{
		ansible.GroupOf[adoptOptions](rolesettings.Request).Only("encryption", "vault_id", "skip", "timeout").FallBack("encryption", "talos_encryption"),
		accessGroup.Without("cluster_data").Doc("cluster_dir", "The folder to write."), policyGroup,
	},
	Outputs: []string{"result"},
})

type convergeVariables struct {
	CanarySoak  time.Duration `option:"canary_soak" default:"30s" doc:"How long the cluster must stay healthy after the first wave that changes a config."`
	Restore     bool          `option:"restore" default:"true" doc:"Whether the nodes of a failed wave of configs get their previous ones back."`
	Rollback    bool          `option:"rollback" default:"false" doc:"Whether the nodes of a failed wave of upgrades go back to their previous Talos. They keep their new configs."`
	ConfirmWipe bool          `option:"confirm_wipe" default:"true" doc:"Whether to ask, on a terminal, before a plan that wipes a node. Without a terminal the plan shows it, and goes on."`
	InstallCNI  string        `option:"install_cni" path:"true" doc:"A task file that installs the network plugin of a cluster with C(cni: none). It runs when no Node is Ready, and finds the kubeconfig's path in C(converge_cni_kubeconfig)."`
}

// changeGroup is taken whole by the modules that plan and do a wave.
var changeGroup = ansible.GroupOf[configSafetyOptions]("change").
	With(ansible.GroupOf[upgradeAPIOptions]("")).With(ansible.GroupOf[factoryAccessOptions]("")).With(ansible.GroupOf[joinOptions]("")).
	Doc("backup_dir", "A folder that keeps each changed node's previous config, with its secrets. Without one, it is held in memory only.").
	FallBack("encryption", "talos_encryption")

var folderAccessGroup = accessGroup.Doc("cluster_dir", "The cluster folder. Unless a talosconfig is given, its secrets are the credentials too.")

var upgradeStepGroup = ansible.GroupOf[folderPlanOptions]("").Only("via").With(ansible.GroupOf[convergeStepOptions]("").Only("stage", "reboot_mode"))

var _ = declare(ansible.Role{
	Name:    "converge",
	Summary: "Bring a cluster to what its folder describes",
	Description: []string{
		"Makes the cluster if its machines are blank. Then it adds nodes, changes configs, Talos, extensions and Kubernetes in the fewest reboots that are safe, and removes nodes, as one plan under one lock. " +
			"With C(--check) it shows that plan and changes nothing. It stops at the first failure, and resumes when it is run again.",
		"The variables of C(upgrade_kubernetes) and C(remove_node), such as C(remove_node_wipe), apply to their waves. " +
			"The gates, accepted and refused findings and hooks of all these roles add up.",
	},
	Added: release020,
	Examples: `
- name: Converge production, two workers at a time
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.converge
      vars:
        converge_cluster_dir: clusters/prod
        converge_batch_size: 2
`,
	Groups: []ansible.Group{
		ansible.GroupOf[convergeVariables](rolesettings.Request).With(upgradeStepGroup), changeGroup, folderAccessGroup,
		selectionGroup.Only("skip", "batch_size", "canary").Doc("skip", "Nodes to leave as they are, by address or name. On a host that stands for a node, V(true) leaves that node out."),
		drainGroup, policyGroup, gatesGroup, scheduleGroup, hooksGroup, lockGroup,
	},
	Parts:   []ansible.Role{upgradeKubernetes, removeNode},
	Outputs: []string{"cni_kubeconfig"},
})

var _ = declare(ansible.Role{
	Name:    "add_node",
	Summary: "Have machines join a cluster, and change nothing else",
	Description: []string{
		"Does for the named nodes of a cluster folder what C(converge) would: checks each machine's disk, gives it its config, and waits until it has joined on the folder's Talos. " +
			"Control plane nodes join one by one, and workers together. A node that is in the cluster already is left as it is.",
	},
	Added: release020,
	Examples: `
- name: Add two workers
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.add_node
      vars:
        add_node_cluster_dir: clusters/prod
        add_node_name: [w3, w4]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[struct {
			Name []string `option:"name" required:"true" doc:"The names of the nodes, as the folder describes them."`
		}](rolesettings.Request).With(ansible.GroupOf[convergeVariables]("").Only("canary_soak", "restore", "rollback")).With(upgradeStepGroup),
		changeGroup.Without("encryption", "vault_id"), folderAccessGroup, drainGroup, policyGroup, gatesGroup, scheduleGroup, hooksGroup, lockGroup,
	},
})
