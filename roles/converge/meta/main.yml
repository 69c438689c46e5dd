---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Bring a cluster to what its folder describes
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
