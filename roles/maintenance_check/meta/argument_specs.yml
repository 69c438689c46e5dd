---
argument_specs:
  main:
    short_description: Check whether a cluster is ready for a maintenance window
    description: >-
      Prints versions, health, leftover cordons, spare capacity and the drain forecast of each node, and writes the same as
      JSON and as one HTML page. It changes nothing in the cluster, and fails if there is a blocker.
    options:
      maintenance_check_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      maintenance_check_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      maintenance_check_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      maintenance_check_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      maintenance_check_kubeconfig:
        type: str
        description: Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      maintenance_check_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      maintenance_check_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      maintenance_check_connect_timeout:
        type: raw
        default: 10s
        description: How long to wait for an API that does not answer at all.
      maintenance_check_talos:
        type: bool
        default: true
        description: Whether the cluster runs Talos. If not, only the forecast is made.
      maintenance_check_purpose:
        type: str
        default: reboot
        choices: [reboot, removal]
        description: What is to happen to each node. A pod that cannot move blocks only a V(removal).
      maintenance_check_delete_options:
        type: dict
        description: As in M(daytwo.talos.k8s_safe_drain), except that DaemonSets are ignored and emptyDir data is deleted by default.
      maintenance_check_keep_available:
        type: bool
        default: true
        description: As in M(daytwo.talos.k8s_safe_drain).
      maintenance_check_surge:
        type: bool
        default: false
        description: As in M(daytwo.talos.k8s_safe_drain).
      maintenance_check_rules:
        type: list
        elements: dict
        description: As in M(daytwo.talos.k8s_safe_drain).
      maintenance_check_accept:
        type: list
        elements: str
        description: Finding codes, or C(code:object), that are to be warnings instead of blockers.
      maintenance_check_refuse:
        type: list
        elements: str
        description: Finding codes, or C(code:object), that are to be blockers instead of warnings.
      maintenance_check_gates:
        type: list
        elements: raw
        description: Further conditions of health, as in M(daytwo.talos.talos_health).
      maintenance_check_health_timeout:
        type: raw
        default: 20s
        description: How long an unhealthy cluster gets to recover before that is a blocker.
      maintenance_check_report:
        type: str
        default: maintenance-check
        description: >-
          Where to write the report, without an extension. With C(talos_clusters), each host's name is added. Empty writes
          none, and neither does check mode.
