---
- name: Start
  module_defaults:
    daytwo.talos.talos_start: "{{ roll_settings.request | dict2items | rejectattr('key', 'eq', 'tasks') | items2dict | combine(roll_settings.lock) }}"
  block:
    - name: Have the hook switch each group on
      when: __roll_single.tasks | length > 0 and not ansible_check_mode
      block:
        - name: Start the control plane
          ansible.builtin.include_tasks: "{{ __roll_tasks }}/power_on.yml"
          vars:
            __start_cluster_group: controlplane

        - name: Start the storage nodes
          ansible.builtin.include_tasks: "{{ __roll_tasks }}/power_on.yml"
          vars:
            __start_cluster_group: storage

        - name: Start the workers
          ansible.builtin.include_tasks: "{{ __roll_tasks }}/power_on.yml"
          vars:
            __start_cluster_group: workers

    - name: Wait for the nodes, and lift the cordons
      daytwo.talos.talos_start:
        groups: "{{ [] if __roll_single.tasks and not ansible_check_mode else ['controlplane', 'storage', 'workers'] }}"
      register: start_cluster_result

- name: Check the gates
  daytwo.talos.talos_health:
    exclude: "{{ start_cluster_result.exclude }}"
  module_defaults:
    daytwo.talos.talos_health: "{{ roll_settings.gates }}"
  when: not ansible_check_mode

- name: Say what is back
  daytwo.talos.roll_report:
    notes:
      - "{{ start_cluster_result.msg }}"
      - "Not waited for: {{ start_cluster_result.exclude | join(', ') or 'no node' }}"
