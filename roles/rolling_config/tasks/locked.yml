---
- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: rolling_config
    resume: "{{ rolling_config_resume }}"
    lock_token: "{{ rolling_config_lock_token }}"
    lock_duration: "{{ rolling_config_lock_duration }}"
    lock_wait: "{{ rolling_config_lock_wait }}"
    accept: "{{ rolling_config_accept }}"
    refuse: "{{ rolling_config_refuse }}"
    timeout: 24h
  register: __rolling_config_lock

- name: Start with nothing done
  ansible.builtin.set_fact:
    __rolling_config_outcome: failed
    __rolling_config_keep_backups: false

- name: Change the nodes
  block:
    - name: Make a private folder for the previous configs
      ansible.builtin.tempfile:
        state: directory
        prefix: rolling_config.
      delegate_to: localhost
      become: false
      changed_when: false
      register: __rolling_config_scratch
      when: rolling_config_backup_dir | length == 0

    - name: Check the gates, and note what is broken already
      daytwo.talos.talos_health:
        baseline: record
        unfinished: "{{ __rolling_config_unfinished[:1] | map(attribute='name') | list }}"
        lock_token: "{{ __rolling_config_lock.lock_token }}"

    - name: Take the canary, then each other node
      ansible.builtin.include_tasks: node.yml
      loop: "{{ __rolling_config_order }}"
      loop_control:
        loop_var: __rolling_config_node
        index_var: __rolling_config_position
        label: "{{ __rolling_config_node.name }}"

    - name: Note that every node is done
      ansible.builtin.set_fact:
        __rolling_config_outcome: finished

  always:
    - name: Remove the folder of previous configs
      ansible.builtin.file:
        path: "{{ __rolling_config_scratch.path }}"
        state: absent
      delegate_to: localhost
      become: false
      changed_when: false
      when: __rolling_config_scratch.path is defined and not __rolling_config_keep_backups

    - name: Close the operation, and release the lock unless it is the caller's
      daytwo.talos.k8s_maintenance_lock:
        state: "{{ 'present' if rolling_config_lock_token else 'absent' }}"
        outcome: "{{ __rolling_config_outcome }}"
        lock_token: "{{ __rolling_config_lock.lock_token }}"
        lock_duration: "{{ rolling_config_lock_duration }}"
