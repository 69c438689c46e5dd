---
- name: Record the drift baseline of the nodes that had their config already
  daytwo.talos.talos_config:
    nodes: "{{ __roll_plan.nodes | map(attribute='name') }}"
    hosts: "{{ __roll_hosts }}"
    baseline_only: true
  module_defaults:
    daytwo.talos.talos_config: "{{ roll_settings.change }}"
  when: roll_settings.change.track_drift | bool and not ansible_check_mode
