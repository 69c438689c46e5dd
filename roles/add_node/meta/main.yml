---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Have machines join a cluster
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
