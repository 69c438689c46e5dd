---
- name: Start the cluster
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.start_cluster
