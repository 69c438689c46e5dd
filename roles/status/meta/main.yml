---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Say where a cluster's maintenance stands
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
