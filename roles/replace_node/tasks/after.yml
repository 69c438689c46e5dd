---
- name: Finish the replacement
  when: __roll_plan.remaining | length > 0 and not ansible_check_mode
  block:
    - name: Write the evidence
      daytwo.talos.talos_replace_node:
        step: finish
        dest: "{{ __roll_request.report }}"
        workload_wait: "{{ __roll_request.workload_wait }}"
        evidence:
          validation:
            result: "{{ __roll_health.msg }}"
            healthy: "{{ __roll_health.healthy }}"
            gates: "{{ __roll_start.gates }}"
            findings: "{{ __roll_health.findings }}"
      module_defaults:
        daytwo.talos.talos_replace_node: "{{ roll_settings.replacement }}"
      register: replace_node_result

    - name: Say where the report is, and what is left to do by hand
      ansible.builtin.debug:
        msg: "{{ replace_node_result.msg }}"
