---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Check whether a cluster is ready for a maintenance window
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
