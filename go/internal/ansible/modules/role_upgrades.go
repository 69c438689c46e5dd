package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

var rollingUpgrade = declare(ansible.Role{
	Name:    "rolling_upgrade",
	Summary: "Upgrade Talos on a whole cluster, wave by wave",
	Description: []string{
		"Plans the whole roll, takes the lock, pulls the images, and then drains, upgrades and verifies each wave, with health gates between. " +
			"It passes through each minor on the way, stops at the first failure, and resumes when it is run again.",
	},
	Examples: `
- name: Upgrade the web pool on Saturday nights
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.rolling_upgrade
      vars:
        rolling_upgrade_version: v1.11.6
        rolling_upgrade_selector: pool=web
        rolling_upgrade_batch_size: 25%
        rolling_upgrade_window: {days: [sat], start: "22:00", end: "04:00", timezone: Europe/Berlin}
`,
	Groups: []ansible.Group{
		ansible.GroupOf[upgradePlanOptions](rolesettings.Request).Only("version", "via", "api").
			With(ansible.GroupOf[upgradeOptions]("").Only("stage", "update_install_image", "reboot_mode")).
			With(ansible.GroupOf[struct {
				Rollback bool `option:"rollback" default:"false" doc:"Whether to roll back the nodes of a wave that fails to come up or fails its gates. The run fails either way."`
			}]("")).
			FallBack("version", "talos_version"),
		ansible.GroupOf[installerOptions]("installer").Without("version", "hosts").
			FallBack("image", "installer_image").
			PerHost("image", "schematic", "extensions"),
		accessGroup, selectionGroup, drainGroup, policyGroup, gatesGroup, scheduleGroup, hooksGroup, lockGroup,
	},
})

var _ = declare(ansible.Role{
	Name:    "rolling_reboot",
	Summary: "Reboot a whole Talos cluster, wave by wave",
	Description: []string{
		"Plans the whole roll, takes the lock, and then drains, reboots and verifies each wave, with health gates between. " +
			"It stops at the first failure. A rerun leaves out the nodes that are done.",
	},
	Examples: `
- name: Reboot the workers of an inventory, waiting for Longhorn between them
  hosts: talos_worker
  gather_facts: false
  roles:
    - role: daytwo.talos.rolling_reboot
      vars:
        rolling_reboot_gates: [longhorn]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[rebootModeOptions](rolesettings.Request),
		accessGroup, selectionGroup, drainGroup, policyGroup, gatesGroup, scheduleGroup, hooksGroup, lockGroup,
	},
})

// skipWorkers is the selection of a role that has to take the whole control plane.
var skipWorkers = selectionGroup.Only("skip").
	Doc("skip", "Workers to leave on their versions, by address or name. On a host that stands for a node, V(true) leaves that node out.")

var upgradeKubernetes = declare(ansible.Role{
	Name:    "upgrade_kubernetes",
	Summary: "Upgrade Kubernetes on a Talos cluster",
	Description: []string{
		"Shows the plan, takes the lock, and moves the control plane, the bootstrap manifests and the kubelets, with health gates between. " +
			"Each minor is one wave, and nothing reboots. It stops at the first failure, and resumes when it is run again.",
	},
	Examples: `
- name: Upgrade Kubernetes, draining each node before its kubelet moves
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.upgrade_kubernetes
      vars:
        upgrade_kubernetes_version: v1.34.3
        upgrade_kubernetes_drain: true
`,
	Groups: []ansible.Group{
		ansible.GroupOf[k8sUpgradeOptions](rolesettings.Request).
			Only("version", "via", "pin", "manifests", "take_over", "prune", "batch_size", "drain", "component_timeout", "timeout").
			FallBack("version", "kubernetes_version").
			Default("timeout", "24h").
			Doc("timeout", "How long the upgrade to one minor may take.").
			With(drainVariables),
		accessGroup, skipWorkers, policyGroup, gatesGroup,
		scheduleGroup.AddedIn(release020, "confirm_waves", "window", "report", "resume"), hooksGroup.AddedIn(release020), lockGroup,
	},
})

var _ = declare(ansible.Role{
	Name:    "upgrade_cluster",
	Summary: "Upgrade Talos and Kubernetes together",
	Description: []string{
		"Orders the minors of both so that every state on the way is supported, and follows them as one plan under one lock. It resumes when it is run again.",
		"The variables of C(rolling_upgrade) and C(upgrade_kubernetes), such as C(rolling_upgrade_batch_size), apply to their waves. " +
			"The skipped nodes, gates, accepted and refused findings and hooks of all three roles add up.",
	},
	Examples: `
- name: Bring a cluster to Talos 1.12 with Kubernetes 1.34
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.upgrade_cluster
      vars:
        upgrade_cluster_talos_version: v1.12.6
        upgrade_cluster_kubernetes_version: v1.34.3
        rolling_upgrade_batch_size: 2
`,
	Groups: []ansible.Group{
		ansible.GroupOf[routeGoalOptions](rolesettings.Request).FallBack("talos_version", "talos_version").FallBack("kubernetes_version", "kubernetes_version"),
		accessGroup, skipWorkers, policyGroup, gatesGroup.AddedIn(release020, "soak", "health_timeout"),
		scheduleGroup.AddedIn(release020, "confirm_waves", "window", "report", "resume"), hooksGroup.AddedIn(release020),
		lockGroup.AddedIn(release020, "lock_token"),
	},
	Parts: []ansible.Role{rollingUpgrade, upgradeKubernetes},
})
