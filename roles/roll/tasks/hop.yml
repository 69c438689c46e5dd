---
# After a pass, a wait for the lock, a prompt or a hook, the nodes may no longer be as they were planned.
- name: Plan this pass
  ansible.builtin.include_tasks: "{{ roll_name }}/plan.yml"
  when:
    - not __roll_paused
    - __roll_passes_done > 0 or __roll_lock.steps | length > 0 or __roll_attended

- name: Do the waves of this pass
  module_defaults:
    daytwo.talos.talos_upgrade: "{{ __roll_evacuation | combine(__roll_held) }}"
    daytwo.talos.talos_reboot: "{{ __roll_evacuation | combine(__roll_held) }}"
    daytwo.talos.talos_rollback: "{{ __roll_evacuation | combine(__roll_held) }}"
  block:
    - name: Take each wave in turn
      ansible.builtin.include_tasks: "{{ 'attended_wave.yml' if __roll_attended else 'wave.yml' }}"
      loop: "{{ __roll_plan.hops[0].waves | default([]) }}"
      loop_control:
        loop_var: roll_wave
        label: "{{ roll_wave.nodes | join(', ') }}"
      when: not __roll_paused
