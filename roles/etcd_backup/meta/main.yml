---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Back up etcd, and prune old backups
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
