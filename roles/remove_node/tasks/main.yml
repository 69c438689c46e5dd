---
- name: Remove nodes
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: remove_node
    roll_settings: "{{ __remove_node_settings }}"
