---
galaxy_info:
  author: The daytwo.talos maintainers
  description: The driver that follows any operation's plan
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
