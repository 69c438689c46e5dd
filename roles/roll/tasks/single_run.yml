---
- name: Run
  module_defaults:
    group/daytwo.talos.talos: "{{ roll_settings.access | combine(roll_settings.policy | default({})) }}"
    group/daytwo.talos.k8s: "{{ roll_settings.access }}"
    daytwo.talos.roll_report: >-
      {{ roll_settings.access | combine({'operation': roll_name, 'started': __roll_single_started}) }}
  vars:
    __roll_context:
      role: "{{ roll_name }}"
      log: single
      wave: 0
      waves: 0
      quiet: "{{ __roll_quiet | default(false) }}"
      stop: "{{ __roll_stop | default(false) }}"
      reported_later: "{{ __roll_reported_later | default(false) }}"
  block:
    - name: Check the variables, and find the cluster
      daytwo.talos.talos_run_start:
        # It checks these two among the settings, where a mistake is named by the role's variable.
        accept: []
        refuse: []
        settings: "{{ roll_settings }}"
        variables: "{{ __roll_variables }}"
        hosts: "{{ query('daytwo.talos.cluster_hosts', '__roll_single_host') }}"
      register: __roll_single

    - name: Tell of the start
      ansible.builtin.import_tasks: notify.yml
      vars:
        __roll_event: {kind: start, cluster: "{{ __roll_single.cluster }}"}
      when: __roll_notifies

    - name: Act
      ansible.builtin.import_tasks: "{{ __roll_tasks }}/act.yml"

  rescue:
    - name: Note what failed
      ansible.builtin.set_fact:
        __roll_single_failure: >-
          {{ query('daytwo.talos.run_results', 'single') | last if 'logged' in ansible_failed_result else ansible_failed_result }}

    - name: Keep what the role has to leave after a failure
      ansible.builtin.import_tasks: "{{ [__roll_tasks ~ '/failed.yml', role_path ~ '/tasks/nothing.yml'] | select('file') | first }}"

    - name: Sum up
      daytwo.talos.roll_report:
        failure: "{{ __roll_single_failure }}"

  always:
    - name: Tell how the run has ended
      ansible.builtin.import_tasks: notify.yml
      vars:
        __roll_event:
          kind: "{{ 'failure' if __roll_single_failure else 'end' }}"
          cluster: "{{ __roll_single.cluster | default('') }}"
          reason: "{{ __roll_single_failure.reason | default('error') if __roll_single_failure else '' }}"
          message: "{{ __roll_single_failure.msg | default('') }}"
      when: __roll_notifies

    - name: Fail if the role has
      ansible.builtin.include_tasks: single_stop.yml
      when: __roll_single_failure | length > 0
