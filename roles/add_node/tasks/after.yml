---
- name: Check that the nodes are as their folder says
  daytwo.talos.talos_converge:
    step: finish
    add: "{{ roll_settings.request.name }}"
    digest: "{{ __roll_plan.digest }}"
    machines: "{{ __roll_plan.machines }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"
  when: __roll_lock | length > 0
