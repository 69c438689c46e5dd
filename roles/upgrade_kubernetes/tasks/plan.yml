---
- name: Plan the upgrade
  daytwo.talos.talos_k8s_upgrade_plan:
    timeout: ""
    skip: "{{ __roll_selection.skip }}"
  module_defaults:
    daytwo.talos.talos_k8s_upgrade_plan: "{{ __roll_request }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
