---
- name: Roll through the cluster
  ansible.builtin.include_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: rolling_reboot
