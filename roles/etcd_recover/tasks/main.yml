---
- name: Recover etcd
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: etcd_recover
    roll_settings: "{{ __etcd_recover_settings }}"
