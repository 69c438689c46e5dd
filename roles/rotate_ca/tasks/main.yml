---
- name: Rotate the secrets
  ansible.builtin.import_role:
    name: daytwo.talos.roll
    rolespec_validate: false
  vars:
    roll_name: rotate_ca
    roll_settings: "{{ __rotate_ca_settings }}"
