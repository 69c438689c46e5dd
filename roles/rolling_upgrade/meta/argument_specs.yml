---
argument_specs:
  main:
    short_description: Upgrade Talos on a whole cluster, wave by wave
    description: >-
      Plans the whole roll, takes the lock, pulls the images, and then drains, upgrades and verifies each wave, with health
      gates between. It passes through each minor on the way, stops at the first failure, and resumes when it is run again.
    options:
      rolling_upgrade_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      rolling_upgrade_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      rolling_upgrade_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      rolling_upgrade_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      rolling_upgrade_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      rolling_upgrade_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      rolling_upgrade_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      rolling_upgrade_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      rolling_upgrade_version:
        type: raw
        description: The Talos version to end on. The default is C(talos_version).
      rolling_upgrade_image:
        type: str
        description: One installer image for every node. The default is C(installer_image); with none, each node keeps its own schematic.
      rolling_upgrade_images:
        type: dict
        description: Installer images for single nodes, by name or address.
      rolling_upgrade_schematic:
        type: str
        description: An Image Factory schematic to change to.
      rolling_upgrade_factory:
        type: str
        description: A private Image Factory, or a mirror of one.
      rolling_upgrade_via:
        type: raw
        description: The versions to pass through, instead of the last known patch of each minor.
      rolling_upgrade_stage:
        type: raw
        description: Whether to install early in an extra boot. By default only a one-node cluster with a disruption budget does.
      rolling_upgrade_update_install_image:
        type: bool
        default: false
        description: Whether to set the install image in each node's config to the installer that it runs, once all nodes have the version.
      rolling_upgrade_rollback:
        type: bool
        default: false
        description: Whether to roll back the nodes of a wave that fails to come up or fails its gates. The run fails either way.
      rolling_upgrade_reboot_mode:
        type: str
        default: default
        choices: [default, powercycle]
        description: V(default) uses kexec where the node can. V(powercycle) goes through the firmware.
      rolling_upgrade_nodes:
        type: raw
        description: >-
          The nodes, as names, addresses, or dictionaries with C(name) and C(ip). The default is C(talos_nodes); with none, they
          are discovered.
      rolling_upgrade_selector:
        type: str
        description: Take only nodes whose labels match.
      rolling_upgrade_skip:
        type: raw
        description: Nodes to leave out, by name or address.
      rolling_upgrade_skip_selector:
        type: str
        description: Leave out nodes whose labels match.
      rolling_upgrade_batch_size:
        type: raw
        default: 1
        description: The most workers in one wave, as a count or a percentage such as V(25%).
      rolling_upgrade_canary:
        type: bool
        default: true
        description: Whether the first worker goes alone.
      rolling_upgrade_drain:
        type: bool
        default: true
        description: Whether to drain each node first.
      rolling_upgrade_delete_options:
        type: dict
        description: As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.
      rolling_upgrade_keep_available:
        type: bool
        default: true
        description: Whether a workload with several replicas keeps one Ready throughout.
      rolling_upgrade_wait_for_replacements:
        type: bool
        default: true
        description: Whether to wait until evicted pods are Ready again.
      rolling_upgrade_surge:
        type: bool
        default: false
        description: Whether to move single-replica Deployments by starting a second copy first.
      rolling_upgrade_rules:
        type: list
        description: Drain rules, as in M(daytwo.talos.k8s_safe_drain).
      rolling_upgrade_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      rolling_upgrade_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
      rolling_upgrade_gates:
        type: raw
        description: Conditions to hold before the first wave and after each, as in M(daytwo.talos.talos_health).
      rolling_upgrade_soak:
        type: raw
        default: 0
        description: How long the cluster must stay healthy after each wave.
      rolling_upgrade_confirm:
        type: bool
        default: false
        description: Whether to show the plan and ask before starting. It needs a terminal.
      rolling_upgrade_confirm_waves:
        type: bool
        default: false
        description: Whether to ask before each wave. It needs a terminal.
      rolling_upgrade_window:
        type: dict
        description: A window outside which no wave starts, with the options of M(daytwo.talos.maintenance_window).
      rolling_upgrade_hooks:
        type: dict
        description: Task files of your own. Each entry is a path or a list of paths.
        options:
          before_run:
            type: raw
            description: Runs once the lock is held and the gates have passed.
          before_wave:
            type: raw
            description: Runs before each wave's drain.
          before_reboot:
            type: raw
            description: Runs between the drain and the reboot.
          after_wave:
            type: raw
            description: Runs after each wave, also one that failed.
          on_failure:
            type: raw
            description: Runs when the run has failed.
          after_run:
            type: raw
            description: Runs at the end, also after a failure.
      rolling_upgrade_report:
        type: str
        description: Where to write the report, without an extension. C(.json) and C(.html) are added.
      rolling_upgrade_resume:
        type: bool
        default: true
        description: Set to false to start over instead of resuming an unfinished run.
      rolling_upgrade_reboot_timeout:
        type: raw
        default: 20m
        description: How long a node may take to come back.
      rolling_upgrade_health_timeout:
        type: raw
        default: 10m
        description: How long the gates may take to pass.
      rolling_upgrade_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      rolling_upgrade_lock_wait:
        type: raw
        default: 5m
        description: How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.
      rolling_upgrade_lock_token:
        type: str
        description: The token of a lock that the caller holds and will release.
