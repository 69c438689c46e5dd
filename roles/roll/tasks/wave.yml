---
- name: Look at the window
  ansible.builtin.include_tasks: window.yml
  when: __roll_window | length > 0 and not __roll_paused

- name: Ask before the wave
  ansible.builtin.include_tasks: confirm.yml
  vars:
    __roll_question: Go on with {{ roll_wave.nodes | join(', ') }}?
  when: __roll_confirm_waves | bool and not __roll_paused

- name: See the wave through
  when: not __roll_paused
  module_defaults:
    daytwo.talos.talos_upgrade: "{{ __roll_evacuation | combine(__roll_held) }}"
    daytwo.talos.talos_reboot: "{{ __roll_evacuation | combine(__roll_held) }}"
    daytwo.talos.talos_rollback: "{{ __roll_evacuation | combine(__roll_held) }}"
  block:
    - name: Run the hooks that come before the reboot
      ansible.builtin.include_tasks: before_reboot.yml
      when: __roll_hooks.before_wave is defined or __roll_hooks.before_reboot is defined

    - name: Take the nodes down and verify them
      block:
        - name: Take the nodes down
          ansible.builtin.include_tasks: "{{ roll_name }}/take_down.yml"

        - name: Check the gates after {{ roll_wave.nodes | join(', ') }}
          daytwo.talos.talos_health:
            baseline: compare
            since: "{{ __roll_step.back_at }}"
            soak: "{{ __roll_soak }}"
          register: __roll_health

        - name: Keep the wave's results
          ansible.builtin.set_fact:
            __roll_results: "{{ __roll_results + [__roll_step, __roll_health] }}"
      rescue:
        - name: Deal with the failed wave
          ansible.builtin.include_tasks: wave_failed.yml

  always:
    - name: Run the after_wave hooks
      ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
      loop: "{{ [__roll_hooks.after_wave | default([])] | flatten }}"
      loop_control:
        loop_var: __roll_hook
