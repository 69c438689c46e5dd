---
- name: Sum up
  daytwo.talos.roll_report:
    operation: "{{ roll_name }}"
    cluster: "{{ (talos_clusters is undefined and __roll_results[0].cluster | default('')) or inventory_hostname }}"
    started: "{{ __roll_started }}"
    outcome: "{{ 'failed' if roll_failed else 'paused' if __roll_paused else 'finished' }}"
    plan: "{{ __roll_plans | first | default({}) }}"
    latest_plan: "{{ __roll_plans | last | default({}) }}"
    task_results: "{{ __roll_results }}"
    failure: "{{ __roll_failure }}"
    dest: "{{ __roll_results[0].schedules[roll_name].report | default('') }}"
    replaces: "{{ roll_failure.report | default('') }}"
  changed_when: false
  register: __roll_summary
