---
- name: Check the other nodes, quorum, local data, the drain and the plan
  daytwo.talos.talos_replace_node_plan:
    tasks: "{{ __roll_start.tasks }}"
  module_defaults:
    daytwo.talos.talos_replace_node_plan: "{{ roll_settings.replacement | combine(roll_settings.config) }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]

- name: Tell the hooks and the task file which node it is
  ansible.builtin.set_fact:
    replace_node_target: "{{ __roll_plan.node }}"
