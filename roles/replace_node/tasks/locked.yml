---
- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: replace_node
    target: "{{ replace_node_target.name }}"
    lock_duration: "{{ replace_node_lock_duration }}"
    lock_wait: "{{ replace_node_lock_wait }}"
    accept: "{{ replace_node_accept }}"
    refuse: "{{ replace_node_refuse }}"
    timeout: 24h
  register: __replace_node_lock

- name: Work under the lock
  module_defaults:
    daytwo.talos.talos_health: "{{ __replace_node_gating | combine({'lock_token': __replace_node_lock.lock_token}) }}"
  block:
    - name: Check the gates, and note what is broken already
      daytwo.talos.talos_health:
        baseline: record
        exclude: "{{ replace_node_target.name }}"
        accept: "{{ [replace_node_accept, 'etcd_unhealthy:' ~ replace_node_target.name] | flatten }}"
      when: not __replace_node_state.resumed

    - name: Make the steps that are left
      ansible.builtin.include_tasks: steps.yml
      when: not ansible_check_mode

  always:
    - name: Release the lock, and close the operation if it is finished
      daytwo.talos.k8s_maintenance_lock:
        state: absent
        outcome: "{{ __replace_node_outcome }}"
        lock_token: "{{ __replace_node_lock.lock_token }}"
        connect_timeout: "{{ '15s' if __replace_node_outcome == 'failed' else replace_node_connect_timeout }}"
