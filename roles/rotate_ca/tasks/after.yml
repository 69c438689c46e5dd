---
- name: Check that only the new secrets are trusted, and put the old ones away
  daytwo.talos.talos_rotate:
    step: finish
  module_defaults:
    daytwo.talos.talos_rotate: "{{ roll_settings.change }}"
  when: __roll_lock | length > 0
