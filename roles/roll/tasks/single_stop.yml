---
# The role ran on one host for all of its cluster's, so the others must not go on.
- name: Stop the play
  any_errors_fatal: true
  when: query('daytwo.talos.cluster_hosts', '__roll_single_host') | selectattr('place', 'eq', 'batch') | length > 1
  block:
    - name: Stop
      daytwo.talos.roll_report:
        failure:
          reason: "{{ __roll_single_failure.reason | default('error') }}"
      vars:
        __roll_stop: true

- name: Stop
  daytwo.talos.roll_report:
    failure:
      reason: "{{ __roll_single_failure.reason | default('error') }}"
  vars:
    __roll_stop: true
