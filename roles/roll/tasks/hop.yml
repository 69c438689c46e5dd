---
# The leader, the workloads and the nodes themselves may have changed since the last plan.
- name: Plan this pass
  ansible.builtin.include_tasks: "{{ roll_name }}/plan.yml"
  when: not __roll_paused

- name: Take each wave in turn
  ansible.builtin.include_tasks: wave.yml
  loop: "{{ __roll_plan.hops[0].waves | default([]) }}"
  loop_control:
    loop_var: roll_wave
    label: "{{ roll_wave.nodes | join(', ') }}"
  when: not __roll_paused
