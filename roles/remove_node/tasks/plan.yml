---
- name: Check quorum, local data and the drain
  daytwo.talos.talos_remove_node_plan:
    nodes: "{{ __roll_request.nodes }}"
    order: "{{ __roll_order | default([]) }}"
  module_defaults:
    daytwo.talos.talos_remove_node_plan: "{{ roll_settings.take_out }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]

- name: Begin the result with the nodes that are gone already
  ansible.builtin.set_fact:
    __remove_node_earlier:
      nodes: "{{ __roll_plan.absent }}"
