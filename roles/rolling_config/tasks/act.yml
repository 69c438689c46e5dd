---
- name: Remember the previous configs, in memory only
  daytwo.talos.talos_config_info:
    nodes: "{{ roll_wave.nodes }}"
    show_secrets: true
  no_log: true
  when: __roll_request.restore | bool and not __roll_drain_only | default(false)
  register: __rolling_config_previous

- name: Configure {{ roll_wave.nodes | join(', ') }}
  daytwo.talos.talos_config:
    nodes: "{{ roll_wave.nodes }}"
    hosts: "{{ __roll_hosts }}"
    batch_size: 100%
    release_cordon: true
    drain_only: "{{ __roll_drain_only | default(false) }}"
  module_defaults:
    daytwo.talos.talos_config: "{{ roll_settings.change }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
