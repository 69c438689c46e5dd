---
argument_specs:
  main:
    short_description: Upgrade Kubernetes on a Talos cluster
    description: >-
      Shows the plan, takes the lock, and moves the control plane, the bootstrap manifests and the kubelets one minor at a
      time, with health gates between. Nothing reboots. It stops at the first failure, and resumes when it is run again.
    options:
      upgrade_kubernetes_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      upgrade_kubernetes_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      upgrade_kubernetes_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      upgrade_kubernetes_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      upgrade_kubernetes_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      upgrade_kubernetes_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      upgrade_kubernetes_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      upgrade_kubernetes_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      upgrade_kubernetes_version:
        type: raw
        description: The Kubernetes version to end on. The default is C(kubernetes_version).
      upgrade_kubernetes_via:
        type: raw
        description: The versions to pass through, instead of the built-in one of each minor.
      upgrade_kubernetes_skip:
        type: raw
        description: Workers to leave on their version, by name or address.
      upgrade_kubernetes_pin:
        type: bool
        default: false
        description: Whether to name the images even in configs that leave them to Talos and need no change.
      upgrade_kubernetes_manifests:
        type: str
        default: talos
        choices: [talos, all, none]
        description: Which bootstrap manifests to apply, Talos's own, those and yours, or none.
      upgrade_kubernetes_take_over:
        type: raw
        description: Objects to apply even though they are yours or another manager's.
      upgrade_kubernetes_prune:
        type: bool
        default: false
        description: Whether to delete what Talos made from a manifest that no longer has it.
      upgrade_kubernetes_batch_size:
        type: raw
        default: 1
        description: The most workers whose kubelets restart together, as a count or a percentage.
      upgrade_kubernetes_drain:
        type: bool
        default: false
        description: Whether to drain a node before its kubelet moves to another minor.
      upgrade_kubernetes_delete_options:
        type: dict
        description: As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.
      upgrade_kubernetes_keep_available:
        type: bool
        default: true
        description: Whether a workload with several replicas keeps one Ready throughout a drain.
      upgrade_kubernetes_wait_for_replacements:
        type: bool
        default: true
        description: Whether to wait until evicted pods are Ready again.
      upgrade_kubernetes_surge:
        type: bool
        default: false
        description: Whether to move single-replica Deployments by starting a second copy first.
      upgrade_kubernetes_rules:
        type: list
        description: Drain rules, as in M(daytwo.talos.k8s_safe_drain).
      upgrade_kubernetes_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      upgrade_kubernetes_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
      upgrade_kubernetes_gates:
        type: raw
        description: Further conditions, as in M(daytwo.talos.talos_health).
      upgrade_kubernetes_soak:
        type: raw
        default: 0
        description: How long the cluster has to stay healthy after each minor.
      upgrade_kubernetes_confirm:
        type: bool
        default: false
        description: Whether to ask before following the plan.
      upgrade_kubernetes_component_timeout:
        type: raw
        default: 5m
        description: How long one component on one node may take to be Ready on its new version.
      upgrade_kubernetes_health_timeout:
        type: raw
        default: 10m
        description: How long each wait for the cluster's health may take.
      upgrade_kubernetes_timeout:
        type: raw
        default: 24h
        description: How long the whole upgrade may take.
      upgrade_kubernetes_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      upgrade_kubernetes_lock_wait:
        type: raw
        default: 5m
        description: How long to wait for another run's lock.
      upgrade_kubernetes_lock_token:
        type: str
        description: The token of a lock that the caller holds, and releases.
