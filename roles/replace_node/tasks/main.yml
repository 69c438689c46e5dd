---
- name: Replace a node
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: replace_node
    roll_settings: "{{ __replace_node_settings }}"
