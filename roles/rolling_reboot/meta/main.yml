---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Reboot a whole Talos cluster, wave by wave
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
