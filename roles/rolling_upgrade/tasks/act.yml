---
- name: Upgrade {{ roll_wave.nodes | join(', ') ~ ' to ' ~ roll_wave.version }}
  daytwo.talos.talos_upgrade:
    nodes: "{{ roll_wave.nodes }}"
    version: "{{ roll_wave.version }}"
    images: "{{ roll_wave.images }}"
    pull_ahead: "{{ roll_wave.next_images }}"
    stage: "{{ __roll_request.stage }}"
    api: "{{ __roll_request.api }}"
    reboot_mode: "{{ __roll_request.reboot_mode }}"
    drain_only: "{{ __roll_drain_only | default(false) }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
