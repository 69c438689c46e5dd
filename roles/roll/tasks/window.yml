---
- name: Ask whether the window is open
  daytwo.talos.maintenance_window:
    expected: "{{ (roll_wave if roll_wave is defined else __roll_plan.hops[0].waves[0] if __roll_plan.hops else {}).expected_seconds | default(0) }}"
    soak: "{{ __roll_schedule.soak }}"
    wave_starts: "{{ __roll_wave_starts if roll_wave is defined else [] }}"
  module_defaults:
    daytwo.talos.maintenance_window: "{{ __roll_schedule.window }}"
  register: __roll_clock

- name: "{{ 'Note when this wave starts' if __roll_clock.start else 'Leave the rest for the window that opens at ' ~ __roll_clock.next_start }}"
  ansible.builtin.set_fact:
    __roll_paused: "{{ not __roll_clock.start }}"
    __roll_wave_starts: "{{ __roll_clock.wave_starts if roll_wave is defined else [] }}"
