package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

const (
	shutdownCluster = "shutdown_cluster"
	startCluster    = "start_cluster"
)

// powerAccessGroup gives up soon, since it is usual here that nothing answers.
var powerAccessGroup = accessGroup.Default("connect_timeout", "10s")

var _ = declare(ansible.Role{
	Name:    shutdownCluster,
	Summary: "Power off a whole cluster, in order",
	Description: []string{
		"Saves a snapshot and a record, cordons every node, and powers off the workers, the storage nodes and the control plane. Nothing is drained. " +
			"With a deadline it drops what there is no time for. It leaves the result of M(daytwo.talos.talos_shutdown) in C(shutdown_cluster_result).",
	},
	Added: release020,
	Examples: `
- name: The UPS is on battery
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.shutdown_cluster
      vars:
        shutdown_cluster_deadline: 5m
`,
	Groups: []ansible.Group{
		ansible.GroupOf[shutdownOptions](rolesettings.Request).Only("deadline", "power_off_time", "storage_nodes", "snapshot", "snapshot_dest", "record_dir", "node_timeout").
			FallBack("record_dir", "talos_record_dir"),
		powerAccessGroup, policyGroup, lockGroup,
	},
	Outputs: []string{"result"},
})

var _ = declare(ansible.Role{
	Name:    startCluster,
	Summary: "Bring back a cluster that was shut down",
	Description: []string{
		"Has the control plane switched on and waits for quorum, then the storage nodes, then the workers. It lifts the shutdown's cordons together, and checks the gates. It never bootstraps.",
	},
	Added: release020,
	Examples: `
- name: Switch the cluster on through its BMCs
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.start_cluster
      vars:
        start_cluster_power_on: tasks/redfish.yml
`,
	Groups: []ansible.Group{
		ansible.GroupOf[startOptions](rolesettings.Request).Only("wake_on_lan", "skip", "record_dir", "node_timeout").FallBack("record_dir", "talos_record_dir").
			With(ansible.GroupOf[struct {
				Tasks string `option:"tasks" path:"true" doc:"A task file that switches machines on. It runs once for each group that has any off, and finds their C(name), C(address) and C(macs) in the list C(start_cluster_machines)."`
			}]("").Rename("tasks", "power_on")),
		gatesGroup.Doc("gates", "Further conditions that the cluster must meet at the end, as in M(daytwo.talos.talos_health).").Doc("soak", "How long the cluster must stay healthy at the end."),
		powerAccessGroup, policyGroup, lockGroup,
	},
	Outputs: []string{"result", "machines"},
})
