---
- name: Have machines join a cluster
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  serial: "{{ lookup('daytwo.talos.play_hosts').serial }}"
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.add_node
