---
- name: Take nodes out of a Talos cluster for good
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  serial: "{{ lookup('daytwo.talos.play_hosts').serial }}"
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.remove_node
