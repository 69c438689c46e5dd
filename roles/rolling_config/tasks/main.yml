---
- name: Roll the config
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: rolling_config
    roll_settings: "{{ __rolling_config_settings }}"
