---
- name: Sum up
  ansible.builtin.import_tasks: report.yml

- name: Publish the statistics
  ansible.builtin.set_stats:
    data: "{{ dict(__roll_roles | product([{inventory_hostname: __roll_summary.stats}])) }}"

- name: Tell how the run has ended, if there was one
  ansible.builtin.import_tasks: notify.yml
  vars:
    __roll_event:
      kind: "{{ 'failure' if roll_failed else 'pause' if __roll_paused else 'end' }}"
      target: "{{ __roll_plan.target | default('') }}"
      nodes: "{{ __roll_summary.failure.nodes | default([]) }}"
      reason: "{{ __roll_summary.failure.reason | default('') }}"
      message: "{{ __roll_summary.failure.message | default(__roll_summary.msg) }}"
  when: __roll_notifies and (roll_failed or __roll_paused or __roll_lock | length > 0)
