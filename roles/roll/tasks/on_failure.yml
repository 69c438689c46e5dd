---
- name: Write the report, for the hooks to read
  ansible.builtin.import_tasks: report.yml
  vars:
    __roll_quiet: true

- name: Tell the hooks what failed
  ansible.builtin.set_fact:
    roll_failure: "{{ __roll_summary.failure }}"

- name: Run the on_failure hooks
  ansible.builtin.include_tasks: "{{ __roll_hook }}"
  loop: "{{ __roll_schedule.hooks.on_failure }}"
  loop_control:
    loop_var: __roll_hook
