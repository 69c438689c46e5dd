---
- name: Look at the window
  ansible.builtin.include_tasks: window.yml
  when: __roll_schedule.window | length > 0 and not __roll_paused

- name: Ask before the wave
  ansible.builtin.include_tasks: confirm.yml
  vars:
    __roll_question: Go on with {{ roll_wave.nodes | join(', ') }}?
  when: __roll_schedule.confirm_waves and not __roll_paused

- name: See the wave through
  when: not __roll_paused
  block:
    - name: Tell of the wave
      ansible.builtin.import_tasks: notify.yml
      vars:
        __roll_event: {kind: wave, target: "{{ __roll_plan.target }}", nodes: "{{ roll_wave.nodes }}", message: "{{ roll_wave.action }}"}
      when: __roll_notifies

    - name: Silence the nodes
      ansible.builtin.import_tasks: silence.yml
      vars:
        __roll_silenced: "{{ roll_wave.nodes }}"

    - name: Run the hooks that come before the reboot
      ansible.builtin.include_tasks: before_reboot.yml
      when: __roll_schedule.hooks.before_wave + __roll_schedule.hooks.before_reboot != []

    - name: Do the wave
      ansible.builtin.include_tasks: wave.yml

  always:
    - name: Lift the silences, also of a node that has failed
      ansible.builtin.import_tasks: silence.yml
      vars:
        __roll_silenced: []

    - name: Run the after_wave hooks
      ansible.builtin.include_tasks: "{{ __roll_hook }}"
      loop: "{{ __roll_schedule.hooks.after_wave }}"
      loop_control:
        loop_var: __roll_hook
