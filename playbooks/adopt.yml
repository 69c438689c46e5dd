---
- name: Describe a running cluster as a folder
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.adopt
