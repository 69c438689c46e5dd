---
- name: Plan the upgrade
  daytwo.talos.talos_upgrade_plan:
    version: "{{ rolling_upgrade_version }}"
    image: "{{ rolling_upgrade_image }}"
    images: "{{ rolling_upgrade_images }}"
    schematic: "{{ rolling_upgrade_schematic }}"
    factory: "{{ rolling_upgrade_factory }}"
    via: "{{ rolling_upgrade_via }}"
  module_defaults:
    daytwo.talos.talos_upgrade_plan: "{{ __roll_selection | combine(__roll_evacuation) }}"
  register: __roll_plan
