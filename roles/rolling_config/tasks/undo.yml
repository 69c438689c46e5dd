---
- name: Restore the previous config of {{ roll_wave.nodes | join(', ') }}
  daytwo.talos.talos_config_restore:
    previous: "{{ __rolling_config_previous.nodes }}"
    hosts: "{{ __roll_hosts }}"
  module_defaults:
    daytwo.talos.talos_config_restore: "{{ roll_settings.change }}"
  when: __rolling_config_previous.nodes | default([]) | length > 0
