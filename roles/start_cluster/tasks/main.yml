---
- name: Start the cluster
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    tasks_from: single
    rolespec_validate: false
  vars:
    roll_name: start_cluster
    roll_settings: "{{ __start_cluster_settings }}"
