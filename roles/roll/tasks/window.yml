---
- name: Ask whether the window is open
  daytwo.talos.maintenance_window:
  module_defaults:
    daytwo.talos.maintenance_window: "{{ __roll_schedule.window }}"
  register: __roll_clock

- name: Leave the rest for the window that opens at {{ __roll_clock.opens }}
  ansible.builtin.set_fact:
    __roll_paused: true
  when: not __roll_clock.open
