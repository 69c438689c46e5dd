---
argument_specs:
  main:
    short_description: Back up etcd, and prune old backups
    description: >-
      Saves a verified snapshot with its manifest. Only then does it delete this cluster's older ones, and never the last good
      one.
    options:
      etcd_backup_talosconfig:
        type: str
        description: Path of the talosconfig. The default is C(talosconfig), then E(TALOSCONFIG), then talosctl's own places.
      etcd_backup_talosconfig_content:
        type: raw
        no_log: true
        description: The talosconfig itself, as from a vault. The default is C(talosconfig_content).
      etcd_backup_context:
        type: str
        description: The talosconfig's context. The default is C(talos_context), then its current one.
      etcd_backup_endpoints:
        type: raw
        description: Talos endpoints to use instead of the talosconfig's. The default is C(talos_endpoints).
      etcd_backup_connect_timeout:
        type: raw
        default: 1m
        description: How long to wait for an API that does not answer at all.
      etcd_backup_dest:
        type: str
        default: ~/.talos/backups
        description: The folder for the snapshots. Several clusters can share one.
      etcd_backup_nodes:
        type: raw
        description: The nodes that the snapshot may be taken from. The default is any healthy member.
      etcd_backup_keep:
        type: int
        default: 14
        description: >-
          How many good snapshots to keep. With V(0), only O(etcd_backup_keep_for) applies; with both V(0), none is deleted.
      etcd_backup_keep_for:
        type: raw
        default: 0
        description: Keep every snapshot younger than this as well, such as V(168h).
      etcd_backup_max_age:
        type: raw
        default: 0
        description: Take no snapshot if an intact one is younger than this.
      etcd_backup_timeout:
        type: raw
        default: 30m
        description: How long the snapshot may take.
      etcd_backup_accept:
        type: raw
        description: Finding codes, or C(code:object), to turn from blockers into warnings.
      etcd_backup_refuse:
        type: raw
        description: Finding codes, or C(code:object), to turn into blockers.
