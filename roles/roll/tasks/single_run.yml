---
- name: Run
  module_defaults:
    group/daytwo.talos.talos: "{{ roll_settings.access | combine(roll_settings.policy | default({})) }}"
    group/daytwo.talos.k8s: "{{ roll_settings.access }}"
  vars:
    __roll_context: {role: "{{ roll_name }}", wave: 0, waves: 0, summarised: false, quiet: false, stop: false}
  block:
    - name: Check the variables, and find the cluster
      daytwo.talos.talos_run_start:
        settings: "{{ roll_settings }}"
        variables: "{{ __roll_variables }}"
        hosts: "{{ query('daytwo.talos.cluster_hosts', '__roll_single_host') }}"
      register: __roll_single

    - name: Act
      ansible.builtin.import_tasks: "{{ __roll_tasks }}/act.yml"
