---
- name: Upgrade Talos and Kubernetes
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: upgrade_cluster
    roll_settings: "{{ __upgrade_cluster_settings }}"
