---
- name: "{{ roll_wave.action | capitalize ~ ': ' ~ roll_wave.nodes | join(', ') }}"
  daytwo.talos.talos_rotate:
    step: "{{ roll_wave.options.step }}"
    begin: "{{ roll_wave.options.begin | default([]) }}"
    targets: "{{ roll_wave.nodes }}"
    drain_only: "{{ __roll_drain_only | default(false) }}"
  module_defaults:
    daytwo.talos.talos_rotate: "{{ roll_settings.change }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
