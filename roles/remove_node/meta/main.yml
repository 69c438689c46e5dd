---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Take nodes out of a Talos cluster for good
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
