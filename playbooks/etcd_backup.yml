---
- name: Back up etcd, and prune old backups
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  roles:
    - daytwo.talos.etcd_backup
