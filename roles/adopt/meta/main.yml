---
galaxy_info:
  author: The daytwo.talos maintainers
  description: Describe a running cluster as a folder
  license: Apache-2.0
  min_ansible_version: "2.15"
dependencies: []
