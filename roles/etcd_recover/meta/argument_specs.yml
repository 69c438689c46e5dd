---
argument_specs:
  main:
    short_description: Restore etcd from a snapshot after quorum is lost
    description: >-
      Verifies the snapshot, refuses while any quorum exists, saves what the survivors hold, restores on one node, and waits for
      the cluster.
    options:
      etcd_recover_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      etcd_recover_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      etcd_recover_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      etcd_recover_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      etcd_recover_kubeconfig:
        type: str
        description: >-
          Path of the kubeconfig. The default is C(kubeconfig), then E(KUBECONFIG). With none, one is fetched from Talos.
      etcd_recover_kubeconfig_content:
        type: raw
        no_log: true
        description: The kubeconfig itself. The default is C(kubeconfig_content).
      etcd_recover_kube_context:
        type: str
        description: The kubeconfig's context. The default is C(kube_context), then its current one.
      etcd_recover_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      etcd_recover_src:
        type: str
        required: true
        description: The snapshot.
      etcd_recover_confirm:
        type: str
        required: true
        description: The cluster's name, to show that you mean to lose every write since the snapshot.
      etcd_recover_on:
        type: str
        description: The control plane node to restore on. The default is the first that is up.
      etcd_recover_nodes:
        type: raw
        description: Addresses of control plane nodes, besides those that are found.
      etcd_recover_salvage_dir:
        type: str
        description: Where the survivors' data is saved before they are wiped. The default is the snapshot's folder.
      etcd_recover_skip_hash_check:
        type: bool
        default: false
        description: Take a copy of a member's database file, which has no digest.
      etcd_recover_timeout:
        type: raw
        default: 1h
        description: How long the recovery may take.
      etcd_recover_skip:
        type: raw
        description: Nodes for the final health check to leave out, such as workers that were lost too.
      etcd_recover_gates:
        type: raw
        description: Further conditions that the cluster must meet, as in M(daytwo.talos.talos_health).
      etcd_recover_health_timeout:
        type: raw
        default: 10m
        description: How long the cluster may take to become healthy at the end.
      etcd_recover_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      etcd_recover_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
