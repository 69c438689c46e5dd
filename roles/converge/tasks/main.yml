---
- name: Converge the cluster
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: converge
    roll_settings: "{{ __converge_settings }}"
