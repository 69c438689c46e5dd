package modules

import (
	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/modules/rolesettings"
)

var _ = declare(ansible.Role{
	Name:    "etcd_backup",
	Summary: "Back up etcd, and prune old backups",
	Description: []string{
		"Saves a verified snapshot with its manifest. Only then does it delete this cluster's older ones, and never the last good one.",
	},
	Examples: `
- name: Keep a month of nightly snapshots
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.etcd_backup
      vars:
        etcd_backup_dest: /srv/backup/etcd
        etcd_backup_keep: 30
`,
	Groups: []ansible.Group{
		ansible.GroupOf[etcdSnapshotOptions](rolesettings.Request).Only("dest", "nodes", "keep", "keep_for", "max_age", "timeout").
			Edit("dest", func(v *ansible.Variable) { v.Required, v.Default = false, "~/.talos/backups" }).
			Doc("dest", "The folder for the snapshots. Several clusters can share one.").
			Default("keep", "14").
			Doc("keep", "How many good snapshots to keep. With V(0), only O(keep_for) applies; with both V(0), none is deleted.").
			Doc("keep_for", "Keep every snapshot younger than this as well."),
		accessGroup.Without("kubeconfig", "kubeconfig_content", "kube_context"), policyGroup,
	},
	Outputs: []string{"result"},
})

var _ = declare(ansible.Role{
	Name:    "etcd_recover",
	Summary: "Restore etcd from a snapshot after quorum is lost",
	Description: []string{
		"Verifies the snapshot, refuses while any quorum exists, saves what the survivors hold, restores on one node, and waits for the cluster.",
	},
	Examples: `
- name: Restore after cp2 and cp3 were destroyed
  hosts: localhost
  gather_facts: false
  roles:
    - role: daytwo.talos.etcd_recover
      vars:
        etcd_recover_src: /srv/backup/etcd/etcd-shop-20300131T020000.000Z.snapshot
        etcd_recover_confirm: shop
        etcd_recover_accept: ["node_state_unknown:cp2", "node_state_unknown:cp3"]
`,
	Groups: []ansible.Group{
		ansible.GroupOf[etcdRecoverOptions](rolesettings.Request).Only("src", "confirm", "recover_on", "nodes", "salvage_dir", "skip_hash_check", "timeout").
			Rename("recover_on", "on"),
		gatesGroup.Without("soak").Doc("gates", "Further conditions that the cluster must meet at the end, as in M(daytwo.talos.talos_health).").
			With(ansible.GroupOf[healthOptions]("").Only("exclude").
				Doc("exclude", "Nodes for the final health check to leave out, such as workers that were lost too.").
				Rename("exclude", "skip")),
		accessGroup, policyGroup,
	},
	Outputs: []string{"result"},
})
