---
- name: Check the cluster
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: maintenance_check
    roll_settings: "{{ __maintenance_check_settings }}"
