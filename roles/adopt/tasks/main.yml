---
- name: Adopt the cluster
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: adopt
    roll_settings: "{{ __adopt_settings }}"
