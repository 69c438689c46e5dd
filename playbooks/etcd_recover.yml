---
- name: Restore etcd from a snapshot after quorum is lost
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.etcd_recover
