---
- name: Check whether a cluster is ready for a maintenance window
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.maintenance_check
