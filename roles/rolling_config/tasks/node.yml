---
- name: Change the node and see the cluster stay healthy
  block:
    - name: Apply the config to {{ __rolling_config_node.name }}
      daytwo.talos.talos_config:
        nodes: "{{ __rolling_config_node.address }}"
        src: "{{ __rolling_config_base }}"
        patches: "{{ __rolling_config_patches }}"
        backup_dir: "{{ __rolling_config_scratch.path | default(rolling_config_backup_dir) }}"
        lock_token: "{{ __rolling_config_lock.lock_token }}"
      register: __rolling_config_applied

    - name: Check the gates after {{ __rolling_config_node.name }}
      daytwo.talos.talos_health:
        baseline: compare
        soak: "{{ rolling_config_canary_soak if __rolling_config_position == 0 or __rolling_config_node in __rolling_config_first else rolling_config_soak }}"
        lock_token: "{{ __rolling_config_lock.lock_token }}"

  rescue:
    - name: Note what failed
      ansible.builtin.set_fact:
        __rolling_config_failure: "{{ ansible_failed_result.msg | default('') }}"
        __rolling_config_superseded: "{{ ansible_failed_result.reason | default('') == 'config_superseded' }}"
        __rolling_config_previous: "{{ __rolling_config_applied.nodes[0] | default({}) }}"
        __rolling_config_left: It was not restored.

    - name: Give the node its previous config
      ansible.builtin.include_tasks: restore.yml
      when:
        - rolling_config_restore | bool
        - __rolling_config_previous.backup_file | default('') | length > 0
        # The node then holds someone else's change, which the copy lacks.
        - not __rolling_config_superseded

    - name: Stop the roll
      ansible.builtin.fail:
        msg: |-
          The roll stopped at {{ __rolling_config_node.name }}, and no later node was touched. {{ __rolling_config_left }}
          {{ __rolling_config_failure }}
