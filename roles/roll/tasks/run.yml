---
- name: Ask before starting
  ansible.builtin.include_tasks: confirm.yml
  vars:
    __roll_question: Follow this plan?
  when: __roll_confirm | bool and not ansible_check_mode

- name: Look at the window
  ansible.builtin.include_tasks: window.yml
  when: __roll_window | length > 0

- name: Check the gates, as the real run would
  daytwo.talos.talos_health:
    baseline: record
    unfinished: "{{ __roll_plan.unfinished }}"
  module_defaults:
    daytwo.talos.talos_health: "{{ __roll_gating }}"
  when: ansible_check_mode

- name: Work under the lock
  ansible.builtin.include_tasks: locked.yml
  when: not ansible_check_mode and not __roll_paused
