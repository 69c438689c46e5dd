---
- name: Run the hooks
  block:
    - name: Renew the lock, so that no hook runs without it
      daytwo.talos.k8s_maintenance_lock:
        lock_token: "{{ __roll_lock.lock_token }}"
        lock_duration: "{{ __roll_lock_duration }}"
      when: __roll_lock.lock_token | length > 0

    - name: Run the before_wave hooks
      ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
      loop: "{{ [__roll_hooks.before_wave | default([])] | flatten }}"
      loop_control:
        loop_var: __roll_hook

    - name: Run the before_reboot hooks on drained nodes
      when: __roll_hooks.before_reboot is defined and roll_wave.action != 'release'
      block:
        - name: Drain the nodes
          ansible.builtin.include_tasks: "{{ roll_name }}/take_down.yml"
          vars:
            __roll_drain_only: true

        - name: Keep the drain's results
          ansible.builtin.set_fact:
            __roll_results: "{{ __roll_results + [__roll_step] }}"

        - name: Run the before_reboot hooks
          ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
          loop: "{{ [__roll_hooks.before_reboot] | flatten }}"
          loop_control:
            loop_var: __roll_hook
  rescue:
    - name: Note what failed
      ansible.builtin.set_fact:
        roll_failed: true
        __roll_failure: "{{ ansible_failed_result }}"

    - name: Stop the roll
      ansible.builtin.fail:
        msg: >-
          {{ roll_wave.nodes | join(', ') }} did not go down. A node that was drained for the hook stays cordoned until the next run.
