---
- name: Remember the previous configs, in memory only
  daytwo.talos.talos_config_info:
    nodes: "{{ roll_wave.nodes }}"
    show_secrets: true
  no_log: true
  when: roll_wave.options.step == 'configure' and __roll_request.restore | bool and not __roll_drain_only | default(false)
  register: __converge_previous

- name: "{{ roll_wave.action | capitalize ~ ' ' ~ roll_wave.nodes | join(', ') }}"
  daytwo.talos.talos_converge:
    step: "{{ roll_wave.options.step }}"
    targets: "{{ roll_wave.nodes }}"
    version: "{{ roll_wave.version }}"
    images: "{{ roll_wave.images }}"
    digest: "{{ __roll_plan.digest }}"
    machines: "{{ __roll_plan.machines }}"
    stage: "{{ __roll_request.stage }}"
    reboot_mode: "{{ __roll_request.reboot_mode }}"
    drain_only: "{{ __roll_drain_only | default(false) }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
