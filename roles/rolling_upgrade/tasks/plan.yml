---
- name: Plan the upgrade
  daytwo.talos.talos_upgrade_plan:
    version: "{{ __roll_request.version }}"
    via: "{{ __roll_request.via }}"
    api: "{{ __roll_request.api }}"
    hosts: "{{ __roll_hosts }}"
    order: "{{ __roll_order | default([]) }}"
  module_defaults:
    daytwo.talos.talos_upgrade_plan: "{{ __roll_selection | combine(__roll_own.installer) }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
