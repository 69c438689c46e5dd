---
- name: Save, cordon and power off
  daytwo.talos.talos_shutdown:
    whole_cluster: true
    started: "{{ __roll_single_started }}"
  module_defaults:
    daytwo.talos.talos_shutdown: "{{ roll_settings.request | combine(roll_settings.lock) }}"
  register: shutdown_cluster_result

- name: Say what is off
  daytwo.talos.roll_report:
    notes:
      - "{{ shutdown_cluster_result.msg }}"
      - "Snapshot: {{ shutdown_cluster_result.snapshot or 'none' }}"
