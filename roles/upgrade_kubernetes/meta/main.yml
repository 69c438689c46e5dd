---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Upgrade Kubernetes on a Talos cluster
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
