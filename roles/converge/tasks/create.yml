---
- name: Make the machines first
  ansible.builtin.include_tasks: "{{ __roll_tasks }}/make.yml"
  when: __roll_plan.hops[0].waves[0].options.step == 'make'

- name: Install, bootstrap and join
  daytwo.talos.talos_converge:
    step: create
    skip: "{{ __roll_selection.skip }}"
    digest: "{{ __roll_plan.digest }}"
    machines: "{{ __roll_plan.machines }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"

- name: Install the network plugin
  ansible.builtin.include_tasks: "{{ __roll_tasks }}/cni.yml"
  when: __roll_plan.without_cni and roll_settings.request.install_cni | length > 0

- name: Plan what is left
  ansible.builtin.import_tasks: plan.yml
  vars:
    __roll_quiet: true
