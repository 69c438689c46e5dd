---
- name: Check the gates, and note what is broken already
  daytwo.talos.talos_health:
    baseline: record
    exclude: "{{ __roll_plan.exclude + __roll_plan.start_exclude }}"
    # The run that this one resumes may have been stopped during a soak.
    soak: "{{ __roll_schedule.soak if __roll_lock.done | default([]) else 0 }}"
    unfinished: "{{ __roll_plan.unfinished }}"
    accept: "{{ __roll_policy.accept + __roll_plan.start_accept }}"
  module_defaults:
    daytwo.talos.talos_health: "{{ __roll_gating }}"
