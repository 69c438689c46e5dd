---
- name: Plan the change of config
  daytwo.talos.talos_config_plan:
    canary_node: "{{ __roll_request.canary_node }}"
    hosts: "{{ __roll_hosts }}"
    order: "{{ __roll_order | default([]) }}"
  module_defaults:
    daytwo.talos.talos_config_plan: "{{ __roll_selection | combine(roll_settings.change) }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
