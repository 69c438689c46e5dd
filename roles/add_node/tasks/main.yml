---
- name: Add nodes
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: add_node
    roll_settings: "{{ __add_node_settings }}"
