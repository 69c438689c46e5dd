---
- name: Back up etcd, and prune old backups
  hosts: "{{ lookup('daytwo.talos.play_hosts').hosts }}"
  gather_facts: false
  vars:
    __daytwo_talos_playbook: true
  roles:
    - daytwo.talos.etcd_backup
