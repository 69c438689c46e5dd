---
- name: Stop
  daytwo.talos.roll_report:
    operation: "{{ roll_name }}"
    started: "{{ __roll_started }}"
    failure:
      reason: "{{ roll_failure.reason }}"
  vars:
    __roll_stop: true
