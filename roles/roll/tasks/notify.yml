---
- name: Notify
  daytwo.talos.roll_notify:
    event: "{{ __roll_event.kind }}"
    operation: "{{ roll_name }}"
    cluster: "{{ __roll_event.cluster | default(__roll_start.cluster | default('')) }}"
    target: "{{ __roll_event.target | default('') }}"
    wave: "{{ __roll_context.wave }}"
    waves: "{{ __roll_event.waves | default(__roll_context.waves) }}"
    nodes: "{{ __roll_event.nodes | default([]) }}"
    reason: "{{ __roll_event.reason | default('') }}"
    message: "{{ __roll_event.message | default('') }}"
  module_defaults:
    daytwo.talos.roll_notify: "{{ roll_settings.notify }}"
  # A mistake in its variables has failed the run already, and must not hide that failure.
  failed_when: false
