---
- name: Give a cluster new CAs, keys or tokens
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  serial: "{{ lookup('daytwo.talos.play_hosts').serial }}"
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.rotate_ca
