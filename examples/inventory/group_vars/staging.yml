---
# A run is refused if the credentials lead to any other cluster.
talos_cluster_name: staging
talos_version: v1.9.6
rolling_upgrade_batch_size: 50%
