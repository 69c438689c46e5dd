---
talos_cluster_name: prod
talos_version: v1.9.6
# Stop before a drain that would take a workload down.
talos_refuse: [downtime]
rolling_upgrade_snapshot_dest: "{{ repository }}/backups"
rolling_config_canary_soak: 5s
