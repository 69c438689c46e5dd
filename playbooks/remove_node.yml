---
- name: Take nodes out of a Talos cluster for good
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.remove_node
