---
- name: Do the wave
  block:
    - name: Act
      ansible.builtin.import_tasks: "{{ role_path }}/../{{ __roll_role }}/tasks/act.yml"

    - name: Check the gates after {{ roll_wave.nodes | join(', ') }}
      daytwo.talos.talos_health:
        baseline: compare
        since: "{{ __roll_step.back_at | default('') }}"
        soak: "{{ __roll_request.canary_soak if roll_wave.canary and 'canary_soak' in __roll_request else __roll_schedule.soak }}"
        unfinished: "{{ roll_wave.unfinished }}"
        accept: "{{ __roll_policy.accept + roll_wave.accept }}"
      register: __roll_health

  rescue:
    - name: Note what failed
      ansible.builtin.import_tasks: failure.yml

    - name: Collect a support bundle, while the nodes are as they failed
      daytwo.talos.talos_support_bundle:
        dest: "{{ __roll_schedule.support_bundle }}/"
        nodes: "{{ __roll_failure.nodes | default([]) | selectattr('status', 'eq', 'failed') | map(attribute='name') | list or roll_wave.nodes }}"
        plan: "{{ __roll_plan }}"
        timeout: 10m
      when: __roll_schedule.support_bundle | length > 0
      # The rollback matters more.
      failed_when: false

    - name: Undo the wave
      ansible.builtin.include_tasks: "{{ role_path }}/../{{ __roll_role }}/tasks/undo.yml"
      vars:
        # The action's whole result, which was cut short if it was the action that failed.
        __roll_acted: "{{ __roll_failure if __roll_step.logged | default(false) else __roll_step }}"
      when: (role_path ~ '/../' ~ __roll_role ~ '/tasks/undo.yml') is file

    - name: Stop the run
      ansible.builtin.fail:
        msg: No further node is touched.
