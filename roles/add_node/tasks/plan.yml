---
- name: Check the machines
  daytwo.talos.talos_cluster_plan:
    add: "{{ roll_settings.request.name }}"
    via: "{{ roll_settings.request.via }}"
    digest: "{{ __roll_plan.digest | default('') }}"
    machines: "{{ __roll_plan.machines | default({}) }}"
  module_defaults:
    daytwo.talos.talos_cluster_plan: "{{ roll_settings.change | combine(roll_settings.drain) }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
