---
argument_specs:
  main:
    short_description: Roll a machine config through a Talos cluster
    description: >-
      Has every node judge its config first. Then changes one node, the canary, and the others one at a time, with health gates
      between. At the first failure it gives that node its previous config back and stops.
    options:
      rolling_config_controlplane:
        type: str
        description: Path of the whole config for control plane nodes. Without one, their patches go onto the live config.
      rolling_config_worker:
        type: str
        description: Path of the whole config for workers. Without one, their patches go onto the live config.
      rolling_config_node_configs:
        type: dict
        description: Paths of whole configs for single nodes, by name or address, instead of the one for their role.
      rolling_config_patches:
        type: raw
        description: Patches for every node, as in M(daytwo.talos.talos_config).
      rolling_config_controlplane_patches:
        type: raw
        description: Patches for control plane nodes, applied after those for every node.
      rolling_config_worker_patches:
        type: raw
        description: Patches for workers, applied after those for every node.
      rolling_config_node_patches:
        type: dict
        description: Patches for single nodes, by name or address, applied last.
      rolling_config_mode:
        type: str
        default: auto
        choices: [auto, no_reboot, reboot, staged]
        description: How a change takes effect, as in M(daytwo.talos.talos_config).
      rolling_config_canary_node:
        type: str
        description: The node to change first, by name or address. The default is the first worker that needs a change.
      rolling_config_canary_soak:
        type: raw
        default: 30s
        description: How long the cluster must stay healthy after the first node.
      rolling_config_soak:
        type: raw
        default: 0
        description: How long the cluster must stay healthy after each later node.
      rolling_config_gates:
        type: raw
        description: Conditions to hold before the first node and after each, as in M(daytwo.talos.talos_health).
      rolling_config_restore:
        type: bool
        default: true
        description: Whether a node whose change failed gets its previous config back.
      rolling_config_backup_dir:
        type: str
        description: A folder that keeps each changed node's previous config. The default is a private temporary one, which is removed at the end.
      rolling_config_safety_net:
        type: bool
        default: true
        description: Whether a change without a reboot is tried before it is confirmed.
      rolling_config_try_timeout:
        type: raw
        default: 90s
        description: When a node reverts a config that was not confirmed.
      rolling_config_settle_time:
        type: raw
        default: 10s
        description: How long a node must stay well before its config is confirmed.
      rolling_config_track_drift:
        type: bool
        default: true
        description: Whether to refuse a whole config that would undo a live change.
      rolling_config_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      rolling_config_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      rolling_config_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      rolling_config_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      rolling_config_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      rolling_config_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      rolling_config_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      rolling_config_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      rolling_config_nodes:
        type: raw
        description: >-
          The nodes, as names, addresses, or dictionaries with C(name) and C(ip). The default is C(talos_nodes); with none, they
          are discovered.
      rolling_config_drain:
        type: bool
        default: true
        description: Whether to drain a node before a reboot.
      rolling_config_delete_options:
        type: dict
        description: As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.
      rolling_config_keep_available:
        type: bool
        default: true
        description: Whether a workload with several replicas keeps one Ready throughout.
      rolling_config_wait_for_replacements:
        type: bool
        default: true
        description: Whether to wait until evicted pods are Ready again.
      rolling_config_surge:
        type: bool
        default: false
        description: Whether to move single-replica Deployments by starting a second copy first.
      rolling_config_rules:
        type: list
        description: Drain rules, as in M(daytwo.talos.k8s_safe_drain).
      rolling_config_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      rolling_config_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
      rolling_config_resume:
        type: bool
        default: true
        description: Set to false to start over instead of resuming an unfinished run.
      rolling_config_reboot_timeout:
        type: raw
        default: 20m
        description: How long a node may take to come back.
      rolling_config_health_timeout:
        type: raw
        default: 10m
        description: How long the gates may take to pass.
      rolling_config_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      rolling_config_lock_wait:
        type: raw
        default: 5m
        description: How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.
      rolling_config_lock_token:
        type: str
        description: The token of a lock that the caller holds and will release.
