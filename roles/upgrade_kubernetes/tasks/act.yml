---
- name: Upgrade Kubernetes to {{ roll_wave.version }}
  daytwo.talos.talos_k8s_upgrade:
    skip: "{{ roll_wave.options.skip | default(__roll_selection.skip) }}"
    gates: "{{ __roll_gating.gates }}"
    health_timeout: "{{ __roll_gating.timeout }}"
  module_defaults:
    daytwo.talos.talos_k8s_upgrade: "{{ __roll_request | combine(roll_wave.options) }}"
  register: __roll_step # noqa: var-naming[no-role-prefix]
