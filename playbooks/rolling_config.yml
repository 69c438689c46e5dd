---
- name: Roll a machine config through a Talos cluster
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.rolling_config
