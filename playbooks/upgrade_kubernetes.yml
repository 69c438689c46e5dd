---
- name: Upgrade Kubernetes on a Talos cluster
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.upgrade_kubernetes
