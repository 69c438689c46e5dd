---
argument_specs:
  main:
    short_description: Reboot a whole Talos cluster, wave by wave
    description: >-
      Plans the whole roll, takes the lock, and then drains, reboots and verifies each wave, with health gates between. It
      stops at the first failure. A rerun leaves out the nodes that are done.
    options:
      rolling_reboot_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      rolling_reboot_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      rolling_reboot_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      rolling_reboot_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      rolling_reboot_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      rolling_reboot_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      rolling_reboot_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      rolling_reboot_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      rolling_reboot_reboot_mode:
        type: str
        default: default
        choices: [default, powercycle]
        description: V(default) uses kexec where the node can. V(powercycle) goes through the firmware.
      rolling_reboot_nodes:
        type: raw
        description: >-
          The nodes, as names, addresses, or dictionaries with C(name) and C(ip). The default is C(talos_nodes); with none, they
          are discovered.
      rolling_reboot_selector:
        type: str
        description: Take only nodes whose labels match.
      rolling_reboot_skip:
        type: raw
        description: Nodes to leave out, by name or address.
      rolling_reboot_skip_selector:
        type: str
        description: Leave out nodes whose labels match.
      rolling_reboot_batch_size:
        type: raw
        default: 1
        description: The most workers in one wave, as a count or a percentage such as V(25%).
      rolling_reboot_canary:
        type: bool
        default: true
        description: Whether the first worker goes alone.
      rolling_reboot_drain:
        type: bool
        default: true
        description: Whether to drain each node first.
      rolling_reboot_delete_options:
        type: dict
        description: As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.
      rolling_reboot_keep_available:
        type: bool
        default: true
        description: Whether a workload with several replicas keeps one Ready throughout.
      rolling_reboot_wait_for_replacements:
        type: bool
        default: true
        description: Whether to wait until evicted pods are Ready again.
      rolling_reboot_surge:
        type: bool
        default: false
        description: Whether to move single-replica Deployments by starting a second copy first.
      rolling_reboot_rules:
        type: list
        description: Drain rules, as in M(daytwo.talos.k8s_safe_drain).
      rolling_reboot_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      rolling_reboot_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
      rolling_reboot_gates:
        type: raw
        description: Conditions to hold before the first wave and after each, as in M(daytwo.talos.talos_health).
      rolling_reboot_soak:
        type: raw
        default: 0
        description: How long the cluster must stay healthy after each wave.
      rolling_reboot_confirm:
        type: bool
        default: false
        description: Whether to show the plan and ask before starting. It needs a terminal.
      rolling_reboot_confirm_waves:
        type: bool
        default: false
        description: Whether to ask before each wave. It needs a terminal.
      rolling_reboot_window:
        type: dict
        description: A window outside which no wave starts, with the options of M(daytwo.talos.maintenance_window).
      rolling_reboot_hooks:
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
      rolling_reboot_report:
        type: str
        description: Where to write the report, without an extension. C(.json) and C(.html) are added.
      rolling_reboot_resume:
        type: bool
        default: true
        description: Set to false to start over instead of resuming an unfinished run.
      rolling_reboot_reboot_timeout:
        type: raw
        default: 20m
        description: How long a node may take to come back.
      rolling_reboot_health_timeout:
        type: raw
        default: 10m
        description: How long the gates may take to pass.
      rolling_reboot_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      rolling_reboot_lock_wait:
        type: raw
        default: 5m
        description: How long to wait for another run's lock. Keep it above the lock's duration, so that a dead run is waited out.
      rolling_reboot_lock_token:
        type: str
        description: The token of a lock that the caller holds and will release.
