---
- name: See which nodes are off
  daytwo.talos.talos_start:
    groups: ["{{ __start_cluster_group }}"]
    list_only: true
  register: __start_cluster_seen

- name: Switch them on
  ansible.builtin.include_tasks: "{{ __roll_single.tasks }}"
  vars:
    start_cluster_machines: "{{ __start_cluster_seen.found_off }}"
  when: __start_cluster_seen.found_off | length > 0

- name: Wait for them
  daytwo.talos.talos_start:
    groups: ["{{ __start_cluster_group }}"]
    uncordon: false
