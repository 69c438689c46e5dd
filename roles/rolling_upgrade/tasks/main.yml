---
- name: Upgrade Talos
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: rolling_upgrade
    roll_settings: "{{ __rolling_upgrade_settings }}"
