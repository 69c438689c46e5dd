---
- name: Describe the cluster, prove the description, and write it
  daytwo.talos.talos_adopt:
  module_defaults:
    daytwo.talos.talos_adopt: "{{ roll_settings.request }}"
  register: adopt_result
