---
- name: Bring a cluster to what its folder describes
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  serial: "{{ lookup('daytwo.talos.play_hosts').serial }}"
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.converge
