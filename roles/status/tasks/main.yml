---
- name: Read the status
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: status
    roll_settings: "{{ __status_settings }}"
