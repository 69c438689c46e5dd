---
# Whoever reads the report must not find the last one that passed.
- name: Report that the check could not run
  ansible.builtin.import_tasks: "{{ __roll_tasks }}/report.yml"
  vars:
    __roll_reported_later: true
    __maintenance_check_results:
      forecast: "{{ __roll_single_failure }}"
