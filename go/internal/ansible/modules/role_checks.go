package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

var _ = declare(ansible.Role{
	Name:    "status",
	Summary: "Say where a cluster's maintenance stands",
	Description: []string{
		"Prints what is half done, who holds the lock, what is in flight, the versions, the cordons, and the commands to go on.",
		"It changes nothing, and answers also with a node dead or Kubernetes down. It leaves the result of M(daytwo.talos.talos_status) in C(status_result).",
	},
	Added: release020,
	Examples: `
- name: See where the cluster stands
  hosts: localhost
  gather_facts: false
  roles:
    - daytwo.talos.status
`,
	Groups:  []ansible.Group{accessGroup.Default("connect_timeout", "20s").Doc("connect_timeout", "How long the answer may take.")},
	Outputs: []string{"result"},
})

type checkVariables struct {
	Talos   bool   `option:"talos" default:"true" doc:"Whether the cluster runs Talos. If not, only the forecast is made."`
	Purpose string `option:"purpose" default:"reboot" choices:"reboot,removal" doc:"What is to happen to each node. A pod that cannot move blocks only a V(removal)."`
	Report  string `option:"report" path:"true" default:"maintenance-check" doc:"Where to write the report: a folder that ends in a slash, or a path without an extension. With C(talos_clusters), each host's name is added. Empty writes none, and neither does check mode."`
}

var _ = declare(ansible.Role{
	Name:    "maintenance_check",
	Summary: "Check whether a cluster is ready for a maintenance window",
	Description: []string{
		"Prints versions, health, what is half done, leftover cordons, spare capacity and the drain forecast of each node, " +
			"and writes the same as JSON and as one HTML page. It changes nothing in the cluster, and fails if there is a blocker.",
	},
	Examples: `
- name: Check the cluster, and do not pass one whose upgrade is half done
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.maintenance_check
      vars:
        maintenance_check_report: reports/
        maintenance_check_refuse: [unfinished_operation]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[checkVariables](rolesettings.Request),
		drainVariables.Only("delete_options", "keep_available", "surge", "rules"),
		gatesGroup.Without("soak").Doc("gates", "Further conditions of health, as in M(daytwo.talos.talos_health).").
			Default("health_timeout", "20s").Doc("health_timeout", "How long an unhealthy cluster gets to recover before that is a blocker."),
		accessGroup.Default("connect_timeout", "10s"), policyGroup,
	},
})
