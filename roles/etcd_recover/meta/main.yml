---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Restore etcd from a snapshot after quorum is lost
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
