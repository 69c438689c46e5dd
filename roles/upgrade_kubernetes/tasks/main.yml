---
- name: Upgrade Kubernetes
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: upgrade_kubernetes
    roll_settings: "{{ __upgrade_kubernetes_settings }}"
