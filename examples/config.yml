---
- name: Apply the machine config patches
  hosts: talos_nodes
  gather_facts: false
  roles:
    - daytwo.talos.rolling_config
