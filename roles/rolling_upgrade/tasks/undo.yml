---
- name: Roll back {{ __roll_acted.switched | default([]) | join(', ') }}
  daytwo.talos.talos_rollback:
    nodes: "{{ __roll_acted.switched }}"
    from_version: "{{ roll_wave.version }}"
  when: __roll_request.rollback | bool and __roll_acted.switched | default([]) | length > 0
