---
- name: Check that there is something to apply
  ansible.builtin.assert:
    that: >-
      [rolling_config_controlplane, rolling_config_worker, rolling_config_patches, rolling_config_controlplane_patches,
      rolling_config_worker_patches, rolling_config_node_configs, rolling_config_node_patches] | select | list | length > 0
    fail_msg: Set rolling_config_controlplane, rolling_config_worker, or some patches.
    quiet: true

- name: Roll the config
  module_defaults:
    group/daytwo.talos.talos: "{{ __rolling_config_access }}"
    group/daytwo.talos.k8s: "{{ __rolling_config_access }}"
    daytwo.talos.talos_config: "{{ __rolling_config_applying }}"
    daytwo.talos.talos_health: "{{ __rolling_config_gating }}"
  block:
    - name: List the cluster's nodes
      daytwo.talos.talos_info:
      register: __rolling_config_cluster

    - name: Find the nodes that were named
      daytwo.talos.talos_info:
        nodes: "{{ __rolling_config_given }}"
      register: __rolling_config_named
      when: rolling_config_nodes | length > 0

    - name: Check that each node named in a variable exists
      ansible.builtin.assert:
        that: __rolling_config_strangers | length == 0
        fail_msg: The cluster has no node {{ __rolling_config_strangers | join(', ') }}. Nothing was changed.
        quiet: true
      vars:
        __rolling_config_strangers: >-
          {{ (rolling_config_node_configs | list + rolling_config_node_patches | list + [rolling_config_canary_node])
          | select | reject('in', __rolling_config_known) | list }}

    - name: Have every node judge its config before any is changed
      daytwo.talos.talos_config:
        nodes: "{{ __rolling_config_node.address }}"
        src: "{{ __rolling_config_base }}"
        patches: "{{ __rolling_config_patches }}"
      check_mode: true
      loop: "{{ __rolling_config_named.nodes | default(__rolling_config_cluster.nodes) }}"
      loop_control:
        loop_var: __rolling_config_node
        label: "{{ __rolling_config_node.name }}"
      when: __rolling_config_base | length > 0 or __rolling_config_patches | length > 0
      register: __rolling_config_checked

    - name: Look for a run that was left unfinished
      daytwo.talos.k8s_maintenance_lock:
        operation: rolling_config
        accept: [locked, unfinished_operation]
      check_mode: true
      register: __rolling_config_earlier
      when: __rolling_config_pending | length == 0 and not ansible_check_mode

    - name: Change the nodes under the lock
      ansible.builtin.include_tasks: locked.yml
      when: not ansible_check_mode and (__rolling_config_pending | length > 0 or __rolling_config_earlier.resumed)

    - name: Record the drift baseline of the nodes that had their config already
      daytwo.talos.talos_config:
        nodes: "{{ __rolling_config_node.address }}"
        src: "{{ __rolling_config_base }}"
        patches: "{{ __rolling_config_patches }}"
      loop: "{{ __rolling_config_checked.results | rejectattr('changed') | map(attribute='__rolling_config_node') }}"
      loop_control:
        loop_var: __rolling_config_node
        label: "{{ __rolling_config_node.name }}"
      when: not ansible_check_mode and rolling_config_track_drift | bool and __rolling_config_base | length > 0
