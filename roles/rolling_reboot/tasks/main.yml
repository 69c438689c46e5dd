---
- name: Reboot the nodes
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: rolling_reboot
    roll_settings: "{{ __rolling_reboot_settings }}"
