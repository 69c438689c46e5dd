---
- name: Roll through the cluster
  ansible.builtin.include_role:
    name: daytwo.talos.roll
  vars:
    roll_name: rolling_reboot
