---
- name: Check whether a cluster is ready for a maintenance window
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.maintenance_check
