---
- name: Run the hooks
  block:
    - name: Renew the lock, so that no hook runs without it
      daytwo.talos.k8s_maintenance_lock:
        lock_token: "{{ __roll_held.lock_token }}"
        lock_duration: "{{ __roll_held.lock_duration }}"
      when: __roll_held.lock_token | length > 0

    - name: Run the before_wave hooks
      ansible.builtin.include_tasks: "{{ __roll_hook }}"
      loop: "{{ __roll_schedule.hooks.before_wave }}"
      loop_control:
        loop_var: __roll_hook

    - name: Run the before_reboot hooks on drained nodes
      when: roll_wave.reboots and __roll_schedule.hooks.before_reboot | length > 0
      block:
        - name: Drain the nodes
          ansible.builtin.import_tasks: "{{ role_path }}/../{{ __roll_role }}/tasks/act.yml"
          vars:
            __roll_drain_only: true

        - name: Run the before_reboot hooks
          ansible.builtin.include_tasks: "{{ __roll_hook }}"
          loop: "{{ __roll_schedule.hooks.before_reboot }}"
          loop_control:
            loop_var: __roll_hook

  rescue:
    - name: Note what failed, for the after_wave hooks
      ansible.builtin.import_tasks: failure.yml

    - name: Stop the run
      ansible.builtin.fail:
        msg: >-
          {{ roll_wave.nodes | join(', ') }} did not go down. A node that was drained for the hook stays cordoned until the next run.
