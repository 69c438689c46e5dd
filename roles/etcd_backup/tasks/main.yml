---
- name: Back up etcd
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: etcd_backup
    roll_settings: "{{ __etcd_backup_settings }}"
