---
- name: Save an etcd snapshot before a control plane node goes
  daytwo.talos.talos_etcd_snapshot:
    dest: "{{ __roll_request.snapshot_dest and __roll_request.snapshot_dest ~ '/' }}"
  when: __roll_plan.removals[roll_wave.nodes[0]].snapshot and not __roll_drain_only | default(false)

- name: Remove {{ roll_wave.nodes | join(', ') }}
  daytwo.talos.talos_remove_node:
    nodes: "{{ __roll_plan.removals[roll_wave.nodes[0]].node }}"
    drain_only: "{{ __roll_drain_only | default(false) }}"
  module_defaults:
    daytwo.talos.talos_remove_node: "{{ __roll_own.take_out }}"
  register: remove_node_result

- name: Add the earlier waves to the result
  ansible.builtin.set_fact:
    remove_node_result: "{{ remove_node_result | combine(__remove_node_so_far) }}"
    __remove_node_earlier: "{{ __remove_node_so_far }}"
  vars:
    __remove_node_so_far:
      nodes: "{{ __remove_node_earlier.nodes | default([]) + remove_node_result.nodes }}"
      steps: "{{ __remove_node_earlier.steps | default([]) + remove_node_result.steps }}"
      findings: "{{ __remove_node_earlier.findings | default([]) + remove_node_result.findings }}"
      members_before: "{{ __remove_node_earlier.members_before | default(remove_node_result.members_before) }}"
  when: not __roll_drain_only | default(false)
