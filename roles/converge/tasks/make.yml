---
- name: Make the machines
  daytwo.talos.talos_converge:
    step: make
    new_cluster: true
    digest: "{{ __roll_plan.digest }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"

- name: Plan again, with their addresses and disks
  ansible.builtin.import_tasks: plan.yml
