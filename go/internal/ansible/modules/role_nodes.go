package modules

import (
	"reflect"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

func takeOutVariables(group string) ansible.Group {
	return ansible.GroupOf[takeOutOptions](group).Only("member_id", "wipe", "user_disks", "reboot")
}

// untyped is for a list that was released with no type, and so may be given as one item. The planner checks it.
func untyped(v *ansible.Variable) { v.Type = reflect.TypeFor[any]() }

var takeOutDrain = drainVariables.Edit("rules", untyped).Default("rules", "[]")

// A removal or a replacement is always resumed, and saves etcd when it sees fit.
var takeOutSchedule = scheduleGroup.Without("resume", "snapshot_dest").AddedIn(release020)

var removeNode = declare(ansible.Role{
	Name:    "remove_node",
	Summary: "Take nodes out of a Talos cluster for good",
	Description: []string{
		"Checks all the nodes, takes the lock, and then drains each, takes it out of etcd, wipes it and deletes its Node, with health gates between. " +
			"Each node is one wave. A rerun does what is left.",
		"It sets C(remove_node_result) to what M(daytwo.talos.talos_remove_node) returns, for all nodes of the run.",
	},
	Examples: `
- name: Scale down by two workers, waiting for Longhorn between them
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.remove_node
      vars:
        remove_node_name: [w3, w4]
        remove_node_gates: [longhorn]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[removeNodeOptions](rolesettings.Request).Only("nodes").Edit("nodes", untyped).Rename("nodes", "name").
			With(ansible.GroupOf[struct {
				SnapshotDest string `option:"snapshot_dest" path:"true" default:"~/.talos/backups" doc:"The folder for the etcd snapshot that is taken before a control plane node goes."`
			}]("")),
		takeOutVariables("take_out"), accessGroup, takeOutDrain, policyGroup, gatesGroup.AddedIn(release020, "soak"),
		takeOutSchedule, hooksGroup.AddedIn(release020), lockGroup.AddedIn(release020, "lock_token"),
	},
	Outputs: []string{"result"},
})

type replaceNodeVariables struct {
	Reason       string        `option:"reason" doc:"Why it is replaced, for the report."`
	Details      any           `option:"details" default:"{}" doc:"Anything else for the report, such as a ticket. Give no secrets."`
	Tasks        string        `option:"tasks" path:"true" doc:"A task file that makes the machine anew, instead of Terraform. It finds the node's C(name), C(address) and C(role) in C(replace_node_target)."`
	Fingerprints []string      `option:"cert_fingerprints" doc:"The certificate fingerprints that a machine in maintenance mode must match."`
	SnapshotDest string        `option:"snapshot_dest" path:"true" default:"~/.talos/backups" doc:"The folder for the etcd snapshot that is taken before the old node is wiped."`
	Report       string        `option:"report" path:"true" default:"~/.talos/reports/" doc:"Where the evidence of a finished replacement goes, as JSON and HTML. If it ends in a slash, the files are named after the node and the time."`
	BootWait     time.Duration `option:"boot_wait" default:"5m" doc:"After a run was cut off while it recreated the machine, how long a rerun waits for that machine before it makes another."`
	JoinTimeout  time.Duration `option:"join_timeout" default:"20m" doc:"How long the new machine may take to answer, and then to join."`
	WorkloadWait time.Duration `option:"workload_wait" default:"5m" doc:"How long the disrupted workloads get to be Ready before the run warns of them."`
}

// asReleased is for options that are new in a module, and that the role had as variables before.
func asReleased(group ansible.Group) ansible.Group { return group.AddedIn("") }

var _ = declare(ansible.Role{
	Name:    "replace_node",
	Summary: "Replace one Talos node with a new machine",
	Description: []string{
		"Checks the cluster and the plan, takes a snapshot, takes the node out, has the machine made anew, waits for it to join, and writes the evidence. " +
			"All of that is one wave. It never bootstraps. A rerun goes on from any step, and does not destroy the replacement.",
		"It sets C(replace_node_target) to the node's C(name), C(address) and C(role), and C(replace_node_result) to what the last step returns.",
	},
	Examples: `
- name: Replace w2
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.replace_node
      vars:
        replace_node_name: w2
        replace_node_terraform_dir: /srv/infra/terraform
        replace_node_terraform_replace: proxmox_virtual_environment_vm.node["w2"]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[replacementOptions]("replacement").Only("node", "start_over", "min_age").Rename("node", "name").
			Doc("start_over", "Take out whatever stands in the node's place now, even a replacement, instead of resuming.").
			With(asReleased(ansible.GroupOf[terraformOptions](""))).
			With(takeOutVariables("")),
		ansible.GroupOf[replaceNodeVariables](rolesettings.Request),
		ansible.GroupOf[configSource]("config").
			Doc("src", "Path of the machine config to apply if the new machine comes up in maintenance mode.").Rename("src", "config").
			Doc("content", "That config itself, as from a vault.").Rename("content", "config_content").
			Doc("patches", "Patches for that config, as in M(daytwo.talos.talos_config).").Rename("patches", "config_patches").
			Edit("config_patches", func(v *ansible.Variable) { v.Secret = true }),
		accessGroup, takeOutDrain, policyGroup, gatesGroup.AddedIn(release020, "soak"),
		takeOutSchedule.Doc("report", "Where to write the report that every role writes of its run, also a failed or paused one.").Rename("report", "run_report"),
		hooksGroup.AddedIn(release020), lockGroup.AddedIn(release020, "lock_token"),
	},
	Outputs: []string{"result", "target"},
})
