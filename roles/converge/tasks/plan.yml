---
- name: Compare the cluster with its folder
  daytwo.talos.talos_cluster_plan:
    via: "{{ roll_settings.request.via }}"
    order: "{{ __roll_order | default([]) }}"
    digest: "{{ __roll_plan.digest | default('') }}"
    machines: "{{ __roll_plan.machines | default({}) }}"
    kubernetes: "{{ roll_settings.parts.upgrade_kubernetes.request | combine({'version': ''}) }}"
    removal: "{{ roll_settings.parts.remove_node.drain | combine(roll_settings.parts.remove_node.take_out) }}"
  module_defaults:
    daytwo.talos.talos_cluster_plan: "{{ __roll_selection | combine(roll_settings.change, roll_settings.drain) }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]

# With converge_confirm the whole plan is asked for next.
- name: Ask before a plan that wipes nodes
  ansible.builtin.include_tasks: "{{ role_path }}/../roll/tasks/confirm.yml"
  vars:
    __roll_question: Wipe {{ __roll_plan.wipes | join(', ') }}?
  when:
    - __roll_plan.can_ask | default(false) and roll_settings.request.confirm_wipe | bool
    - not (ansible_check_mode or __roll_schedule.confirm or __roll_lock or __roll_quiet | default(false))
    - not ('plan' in ansible_run_tags or 'prepull' in ansible_run_tags)
