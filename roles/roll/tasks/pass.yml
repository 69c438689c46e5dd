---
# The name of a file that is included in a loop may depend on the item alone.
- name: Take each wave in turn
  ansible.builtin.include_tasks: "{{ 'replanned_wave.yml' if roll_wave.replan else 'attended_wave.yml' if roll_wave.attended else 'wave.yml' }}"
  loop: "{{ __roll_plan.hops[0].waves | default([]) | map('combine', {'attended': __roll_start.attended}) }}"
  loop_control:
    loop_var: roll_wave
    label: "{{ roll_wave.nodes | join(', ') }}"
  when: not __roll_paused
