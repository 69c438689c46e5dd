---
- name: Replace one Talos node with a new machine
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.replace_node
