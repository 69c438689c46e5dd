---
# One turn for each wave that was shown. The last turn does all that is left, which may be more than one wave or none.
- name: Plan the remaining waves again
  daytwo.talos.talos_wave_plan:
    waves: "{{ __roll_replanned if roll_wave.number == __roll_replanned[0].number else __roll_rest.waves[1:] }}"
  when: not __roll_paused
  register: __roll_rest

- name: Note which of them are due
  ansible.builtin.set_fact:
    __roll_due: "{{ [] if __roll_paused else __roll_rest.waves if roll_wave.number == __roll_replanned[-1].number else __roll_rest.waves[:1] }}"

- name: Take the next wave
  ansible.builtin.include_tasks: "{{ 'attended_wave.yml' if __roll_next.attended else 'wave.yml' }}"
  loop: "{{ __roll_due | map('combine', {'attended': __roll_start.attended}) }}"
  loop_control:
    loop_var: __roll_next
    label: "{{ __roll_next.nodes | join(', ') }}"
  vars:
    roll_wave: "{{ __roll_next }}"
