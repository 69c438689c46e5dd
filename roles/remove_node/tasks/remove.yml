---
- name: Keep the endpoints that stay
  ansible.builtin.set_fact:
    __remove_node_endpoints: "{{ __remove_node_plan.endpoints }}"
    __remove_node_outcome: failed

- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: remove_node
    target: "{{ __remove_node_names | join(',') }}"
    lock_duration: "{{ remove_node_lock_duration }}"
    lock_wait: "{{ remove_node_lock_wait }}"
    accept: "{{ remove_node_accept }}"
    refuse: "{{ remove_node_refuse }}"
    timeout: 24h
  register: __remove_node_lock

- name: Work under the lock
  module_defaults:
    daytwo.talos.talos_health: "{{ __remove_node_gating | combine({'lock_token': __remove_node_lock.lock_token}) }}"
  block:
    - name: Check the gates, and note what is broken already
      daytwo.talos.talos_health:
        baseline: record

    - name: Save an etcd snapshot before a control plane node goes
      daytwo.talos.talos_etcd_snapshot:
        dest: "{{ remove_node_snapshot_dest and remove_node_snapshot_dest ~ '/' }}"
      when: "'controlplane' in __remove_node_plan.nodes | map(attribute='role')"

    - name: Drain, leave etcd, wipe, and delete the Node
      daytwo.talos.talos_remove_node:
        nodes: "{{ remove_node_name }}"
        lock_token: "{{ __remove_node_lock.lock_token }}"
      register: remove_node_result
      when: not ansible_check_mode

    - name: Check the gates
      daytwo.talos.talos_health:
        baseline: compare
      when: not ansible_check_mode

    - name: Note that all is done
      ansible.builtin.set_fact:
        __remove_node_outcome: finished

  always:
    - name: Release the lock
      daytwo.talos.k8s_maintenance_lock:
        state: absent
        outcome: "{{ __remove_node_outcome }}"
        lock_token: "{{ __remove_node_lock.lock_token }}"
        connect_timeout: "{{ '15s' if __remove_node_outcome == 'failed' else remove_node_connect_timeout }}"
