---
- name: Plan the reboot
  daytwo.talos.talos_reboot_plan:
    resume: "{{ __roll_resume }}"
  module_defaults:
    daytwo.talos.talos_reboot_plan: "{{ __roll_selection | combine(__roll_evacuation) }}"
  register: __roll_plan
