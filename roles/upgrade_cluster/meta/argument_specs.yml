---
argument_specs:
  main:
    short_description: Upgrade Talos and Kubernetes together
    description: >-
      Orders the hops so that every state on the way is supported, and follows them under one lock with the roles
      C(rolling_upgrade) and C(upgrade_kubernetes). Their own variables, such as C(rolling_upgrade_batch_size), apply. It
      resumes when it is run again.
    options:
      upgrade_cluster_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      upgrade_cluster_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      upgrade_cluster_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      upgrade_cluster_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      upgrade_cluster_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      upgrade_cluster_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      upgrade_cluster_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      upgrade_cluster_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      upgrade_cluster_talos_version:
        type: raw
        description: The Talos version to end on. The default is C(talos_version).
      upgrade_cluster_kubernetes_version:
        type: raw
        description: The Kubernetes version to end on. The default is C(kubernetes_version).
      upgrade_cluster_talos_via:
        type: raw
        description: The Talos versions to pass through, instead of the built-in one of each minor.
      upgrade_cluster_kubernetes_via:
        type: raw
        description: The Kubernetes versions to pass through, instead of the built-in one of each minor.
      upgrade_cluster_skip:
        type: raw
        description: Workers to leave on their versions, by name or address.
      upgrade_cluster_accept:
        type: raw
        description: Findings to turn from blockers into warnings, besides those that the two roles' own variables name.
      upgrade_cluster_refuse:
        type: raw
        description: Findings to turn into blockers, besides those that the two roles' own variables name.
      upgrade_cluster_gates:
        type: raw
        description: Gates for every hop, besides those that the two roles' own variables name.
      upgrade_cluster_confirm:
        type: bool
        default: false
        description: Whether to ask before following the route.
      upgrade_cluster_lock_duration:
        type: raw
        default: 2m
        description: How long the lock outlives a run that was killed.
      upgrade_cluster_lock_wait:
        type: raw
        default: 5m
        description: How long to wait for another run's lock.
