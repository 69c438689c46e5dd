---
- name: Leave a failed run in good order
  module_defaults:
    daytwo.talos.talos_health: "{{ __roll_gating }}"
  block:
    - name: Tell the on_failure hooks
      ansible.builtin.include_tasks: on_failure.yml
      when: __roll_schedule.hooks.on_failure | length > 0
  always:
    - name: Close
      ansible.builtin.import_tasks: close.yml
