---
- name: Reboot {{ roll_wave.nodes | join(', ') }}
  daytwo.talos.talos_reboot:
    nodes: "{{ roll_wave.nodes }}"
    boot_ids: "{{ roll_wave.boot_ids }}"
    reboot_mode: "{{ __roll_request.reboot_mode }}"
    drain_only: "{{ __roll_drain_only | default(false) }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
