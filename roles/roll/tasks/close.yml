---
- name: Clean up
  block:
    - name: Run the after_run hooks
      ansible.builtin.include_tasks: "{{ __roll_hook }}"
      loop: "{{ __roll_schedule.hooks.after_run }}"
      loop_control:
        loop_var: __roll_hook
  always:
    - name: Close the operation, and release the lock unless it is the caller's
      daytwo.talos.k8s_maintenance_lock:
        state: "{{ 'present' if roll_settings.lock.lock_token else 'absent' }}"
        outcome: "{{ 'failed' if roll_failed else 'paused' if __roll_paused else 'finished' }}"
        lock_token: "{{ __roll_held.lock_token }}"
        lock_duration: "{{ __roll_held.lock_duration }}"
        connect_timeout: "{{ '15s' if roll_failed else __roll_access.connect_timeout }}"
      when: __roll_held.lock_token | length > 0
      register: __roll_closed
