---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Replace one Talos node with a new machine
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
