---
- name: Plan the upgrade
  daytwo.talos.talos_upgrade_plan:
    version: "{{ __roll_request.version }}"
    image: "{{ __roll_request.image }}"
    images: "{{ __roll_request.images }}"
    schematic: "{{ __roll_request.schematic }}"
    factory: "{{ __roll_request.factory }}"
    via: "{{ __roll_request.via }}"
    api: "{{ __roll_request.api }}"
    hosts: "{{ __roll_hosts }}"
    order: "{{ __roll_order | default([]) }}"
  module_defaults:
    daytwo.talos.talos_upgrade_plan: "{{ __roll_selection }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
