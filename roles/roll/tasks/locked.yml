---
- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: "{{ roll_name }}"
    target: "{{ __roll_plan.hops[-1].version | default('') or __roll_plan.open_target }}"
    resume: "{{ __roll_resume }}"
    lock_token: "{{ __roll_given_token }}"
    lock_duration: "{{ __roll_lock_duration }}"
    lock_wait: "{{ __roll_lock_wait }}"
    accept: "{{ __roll_accept }}"
    refuse: "{{ __roll_refuse }}"
    timeout: 24h
  register: __roll_lock

- name: Do the waves
  module_defaults:
    daytwo.talos.talos_health: "{{ __roll_gating | combine(__roll_held) }}"
  block:
    - name: Pull the images on all nodes
      daytwo.talos.talos_image_pull:
        images: "{{ __roll_plan.images }}"
        lock_token: "{{ __roll_lock.lock_token }}"
        lock_duration: "{{ __roll_lock_duration }}"
      when: __roll_plan.images | length > 0

    - name: Check the gates, and note what is broken already
      daytwo.talos.talos_health:
        baseline: record
        unfinished: "{{ __roll_plan.unfinished }}"
      register: __roll_health

    - name: Keep what the gates found
      ansible.builtin.set_fact:
        __roll_results: "{{ [__roll_lock, __roll_health] }}"

    - name: Run the before_run hooks
      ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
      loop: "{{ [__roll_hooks.before_run | default([])] | flatten }}"
      loop_control:
        loop_var: __roll_hook

    - name: Pass over the cluster
      ansible.builtin.include_tasks: hop.yml
      loop: "{{ __roll_first_plan.hops | map(attribute='version') }}"
      loop_control:
        loop_var: __roll_hop
        index_var: __roll_passes_done

  rescue:
    - name: Note what failed
      ansible.builtin.set_fact:
        roll_failed: true
        __roll_failure: "{{ __roll_failure or ansible_failed_result }}"

    - name: Run the on_failure hooks
      ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
      loop: "{{ [__roll_hooks.on_failure | default([])] | flatten }}"
      loop_control:
        loop_var: __roll_hook

  always:
    - name: Clean up
      block:
        - name: Run the after_run hooks
          ansible.builtin.include_tasks: "{{ __roll_hook | expanduser | realpath }}"
          loop: "{{ [__roll_hooks.after_run | default([])] | flatten }}"
          loop_control:
            loop_var: __roll_hook
      always:
        - name: Close the operation, and release the lock unless it is the caller's
          daytwo.talos.k8s_maintenance_lock:
            state: "{{ 'present' if __roll_given_token else 'absent' }}"
            outcome: "{{ 'failed' if roll_failed else 'paused' if __roll_paused else 'finished' }}"
            lock_token: "{{ __roll_lock.lock_token }}"
            lock_duration: "{{ __roll_lock_duration }}"
            connect_timeout: "{{ '15s' if roll_failed else __roll_access.connect_timeout }}"
          when: __roll_lock.lock_token | length > 0
