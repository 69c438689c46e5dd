---
- name: Plan the reboot
  daytwo.talos.talos_reboot_plan:
    resume: "{{ roll_settings.schedule.resume }}"
    order: "{{ __roll_order | default([]) }}"
  module_defaults:
    daytwo.talos.talos_reboot_plan: "{{ __roll_selection }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
