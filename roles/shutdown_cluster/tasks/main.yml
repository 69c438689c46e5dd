---
- name: Power off the cluster
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: shutdown_cluster
    roll_settings: "{{ __shutdown_cluster_settings }}"
