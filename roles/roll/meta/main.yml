---
galaxy_info:
  author: The daytwo.talos maintainers
  description: The waves that rolling_upgrade and rolling_reboot share
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
