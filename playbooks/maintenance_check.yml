---
- name: Check whether a cluster is ready for a maintenance window
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  serial: "{{ lookup('daytwo.talos.play_hosts').serial }}"
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.maintenance_check
