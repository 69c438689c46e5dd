---
argument_specs:
  main:
    short_description: Take nodes out of a Talos cluster for good
    description: >-
      Drains each node, takes it out of etcd, wipes it and deletes its Node, with health gates before and after. A rerun does
      what is left.
    options:
      remove_node_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      remove_node_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      remove_node_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      remove_node_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      remove_node_kubeconfig:
        type: str
        description: >-
          Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      remove_node_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      remove_node_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      remove_node_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      remove_node_name:
        type: raw
        required: true
        description: The node's Kubernetes name or address, or a list of them.
      remove_node_snapshot_dest:
        type: str
        default: ~/.talos/backups
        description: The folder for the etcd snapshot that is taken before a control plane node goes.
      remove_node_member_id:
        type: raw
        description: >-
          The etcd member ID of a control plane node that does not answer, in quotes. Without it, the run stops and shows the
          ID.
      remove_node_wipe:
        type: str
        default: state_and_ephemeral
        choices: [state_and_ephemeral, system_disk]
        description: V(state_and_ephemeral) wipes the data and the config, and keeps Talos. V(system_disk) wipes Talos as well.
      remove_node_user_disks:
        type: raw
        description: Further disks to wipe, such as V(/dev/sdb).
      remove_node_reboot:
        type: bool
        default: false
        description: Whether the machine restarts after its wipe, instead of powering off.
      remove_node_delete_options:
        type: raw
        description: >-
          Which pods may be deleted, and how, as in M(daytwo.talos.k8s_safe_drain). The drain fails after 10 minutes unless
          C(wait_timeout) says otherwise.
      remove_node_keep_available:
        type: bool
        default: true
        description: Whether the drain keeps a pod of each replicated workload Ready.
      remove_node_wait_for_replacements:
        type: bool
        default: true
        description: Whether the drain waits until the pods that move are Ready.
      remove_node_surge:
        type: bool
        default: false
        description: Whether a single-replica Deployment is moved by starting a second copy first.
      remove_node_rules:
        type: raw
        description: Special treatment for some pods, as in M(daytwo.talos.k8s_safe_drain).
      remove_node_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      remove_node_lock_wait:
        type: raw
        default: 5m
        description: >-
          How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.
      remove_node_gates:
        type: raw
        description: Further conditions that the cluster must meet, as in M(daytwo.talos.talos_health).
      remove_node_health_timeout:
        type: raw
        default: 10m
        description: How long the cluster may take to become healthy at the end.
      remove_node_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      remove_node_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
