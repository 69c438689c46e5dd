---
- name: Start from the endpoints that were given
  ansible.builtin.set_fact:
    __remove_node_endpoints: []

- name: Remove
  module_defaults:
    group/daytwo.talos.talos: "{{ __remove_node_access }}"
    group/daytwo.talos.k8s: "{{ __remove_node_access }}"
    daytwo.talos.talos_remove_node: "{{ __remove_node_take_out }}"
  block:
    - name: Check quorum, local data and the drain
      daytwo.talos.talos_remove_node:
        nodes: "{{ remove_node_name }}"
      check_mode: true
      register: __remove_node_plan

    - name: Look for a run that ended before its last gates
      daytwo.talos.k8s_maintenance_lock:
        operation: remove_node
        target: "{{ __remove_node_names | join(',') }}"
        accept: [locked, unfinished_operation]
      check_mode: true
      register: __remove_node_earlier
      when: "'pending' not in __remove_node_plan.nodes | map(attribute='status') and not ansible_check_mode"

    - name: Take the nodes out
      ansible.builtin.include_tasks: remove.yml
      when: "'pending' in __remove_node_plan.nodes | map(attribute='status') or __remove_node_earlier.resumed | default(false)"
