---
argument_specs:
  main:
    short_description: Replace one Talos node with a new machine
    description: >-
      Checks the cluster and the plan, takes a snapshot, takes the node out, has the machine made anew, waits for it to join,
      and writes the evidence. It never bootstraps. A rerun goes on from any step, and does not destroy the replacement.
    options:
      replace_node_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      replace_node_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      replace_node_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      replace_node_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      replace_node_kubeconfig:
        type: str
        description: >-
          Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      replace_node_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      replace_node_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      replace_node_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      replace_node_name:
        type: str
        required: true
        description: The node's Kubernetes name or address.
      replace_node_reason:
        type: str
        description: Why it is replaced, for the report.
      replace_node_details:
        type: raw
        description: Anything else for the report, such as a ticket. Give no secrets.
      replace_node_terraform_dir:
        type: str
        description: The initialised OpenTofu or Terraform folder that makes the machine. Give this or O(replace_node_tasks).
      replace_node_terraform_binary:
        type: str
        default: tofu
        description: The program to run there.
      replace_node_terraform_replace:
        type: raw
        description: The address of the machine's resource, or a list of addresses.
      replace_node_terraform_allow:
        type: raw
        description: Further addresses that the plan may touch, as in M(daytwo.talos.terraform_plan_check).
      replace_node_terraform_secrets:
        type: raw
        description: Addresses that hold the machine secrets, and must be in the state.
      replace_node_terraform_keep:
        type: raw
        default: [name, vm_id, vmid, node_name, target_node]
        description: Attributes that the machine must keep. Their values go into the report.
      replace_node_terraform_args:
        type: list
        description: Further arguments for C(plan), such as C(-var-file) or C(-target).
      replace_node_tasks:
        type: str
        description: >-
          A task file that makes the machine anew, instead of Terraform. It finds the node's C(name), C(address) and C(role) in
          C(replace_node_target).
      replace_node_config:
        type: str
        description: Path of the machine config to apply if the new machine comes up in maintenance mode.
      replace_node_config_content:
        type: raw
        no_log: true
        description: That config itself, as from a vault.
      replace_node_config_patches:
        type: raw
        no_log: true
        description: Patches for that config, as in M(daytwo.talos.talos_config).
      replace_node_cert_fingerprints:
        type: raw
        description: The certificate fingerprints that a machine in maintenance mode must match.
      replace_node_snapshot_dest:
        type: str
        default: ~/.talos/backups
        description: The folder for the etcd snapshot that is taken first.
      replace_node_report:
        type: str
        default: ~/.talos/reports/
        description: >-
          Where the report goes, as JSON and HTML. If it ends in a slash, the files are named after the node and the time.
      replace_node_start_over:
        type: bool
        default: false
        description: Take out whatever stands in the node's place now, even a replacement, instead of resuming.
      replace_node_min_age:
        type: raw
        default: 1h
        description: A Ready node that was replaced less than this long ago is left alone.
      replace_node_boot_wait:
        type: raw
        default: 5m
        description: >-
          After a run was cut off while it recreated the machine, how long a rerun waits for that machine before it makes
          another.
      replace_node_join_timeout:
        type: raw
        default: 20m
        description: How long the new machine may take to answer, and then to join.
      replace_node_workload_wait:
        type: raw
        default: 5m
        description: How long the disrupted workloads get to be Ready before the run warns of them.
      replace_node_member_id:
        type: raw
        description: >-
          The etcd member ID of a control plane node that does not answer, in quotes. Without it, the run stops and shows the
          ID.
      replace_node_wipe:
        type: str
        default: state_and_ephemeral
        choices: [state_and_ephemeral, system_disk]
        description: V(state_and_ephemeral) wipes the data and the config, and keeps Talos. V(system_disk) wipes Talos as well.
      replace_node_user_disks:
        type: raw
        description: Further disks to wipe, such as V(/dev/sdb).
      replace_node_reboot:
        type: bool
        default: false
        description: Whether the machine restarts after its wipe, instead of powering off.
      replace_node_delete_options:
        type: raw
        description: >-
          Which pods may be deleted, and how, as in M(daytwo.talos.k8s_safe_drain). The drain fails after 10 minutes unless
          C(wait_timeout) says otherwise.
      replace_node_keep_available:
        type: bool
        default: true
        description: Whether the drain keeps a pod of each replicated workload Ready.
      replace_node_wait_for_replacements:
        type: bool
        default: true
        description: Whether the drain waits until the pods that move are Ready.
      replace_node_surge:
        type: bool
        default: false
        description: Whether a single-replica Deployment is moved by starting a second copy first.
      replace_node_rules:
        type: raw
        description: Special treatment for some pods, as in M(daytwo.talos.k8s_safe_drain).
      replace_node_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      replace_node_lock_wait:
        type: raw
        default: 5m
        description: >-
          How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.
      replace_node_gates:
        type: raw
        description: Further conditions that the cluster must meet, as in M(daytwo.talos.talos_health).
      replace_node_health_timeout:
        type: raw
        default: 10m
        description: How long the cluster may take to become healthy at the end.
      replace_node_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      replace_node_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
