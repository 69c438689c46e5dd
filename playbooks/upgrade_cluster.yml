---
- name: Upgrade Talos and Kubernetes together
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.upgrade_cluster
