---
- name: Plan the route
  daytwo.talos.talos_upgrade_cluster_plan:
    skip: "{{ __roll_selection.skip }}"
    order: "{{ __roll_order | default([]) }}"
    talos: "{{ __upgrade_cluster_parts.rolling_upgrade.drain | combine(__roll_own.installer, __upgrade_cluster_talos) }}"
    kubernetes: "{{ __upgrade_cluster_parts.upgrade_kubernetes.request | combine({'version': ''}) }}"
  module_defaults:
    daytwo.talos.talos_upgrade_cluster_plan: "{{ roll_settings.request }}"
  vars:
    __roll_role: rolling_upgrade
    __upgrade_cluster_parts: "{{ roll_settings.parts }}"
    __upgrade_cluster_talos:
      api: "{{ __roll_request.api }}"
      hosts: "{{ __roll_hosts }}"
      batch_size: "{{ __roll_own.selection.batch_size }}"
      canary: "{{ __roll_own.selection.canary }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
