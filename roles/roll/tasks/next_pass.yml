---
- name: Plan this pass from what the last one left
  ansible.builtin.import_tasks: "{{ __roll_tasks }}/plan.yml"
  vars:
    __roll_order: "{{ __roll_shown.order }}"
    __roll_quiet: true
  when: not __roll_paused

- name: Do this pass
  ansible.builtin.import_tasks: pass.yml
