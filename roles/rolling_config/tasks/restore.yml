---
- name: Restore the node
  vars:
    __rolling_config_undoing: "{{ [rolling_config_accept, 'config_drift', 'staged_config_lost'] | flatten | select | join(',') | split(',') }}"
  block:
    - name: Restore the previous config of {{ __rolling_config_node.name }}
      daytwo.talos.talos_config:
        nodes: "{{ __rolling_config_node.address }}"
        src: "{{ __rolling_config_previous.backup_file }}"
        mode: "{{ 'no_reboot' if rolling_config_mode == 'no_reboot' else 'auto' }}"
        safety_net: false
        track_drift: false
        accept: "{{ __rolling_config_undoing }}"
        refuse: []
        lock_token: "{{ __rolling_config_lock.lock_token }}"

    # The baseline follows only if the failed change had moved it. Otherwise earlier live changes would pass for ours.
    - name: Restore what it would have booted with
      daytwo.talos.talos_config:
        nodes: "{{ __rolling_config_node.address }}"
        src: "{{ __rolling_config_previous.staged_backup_file or __rolling_config_previous.backup_file }}"
        mode: staged
        track_drift: "{{ rolling_config_track_drift | bool and __rolling_config_base | length > 0 and __rolling_config_previous.changed }}"
        accept: "{{ __rolling_config_undoing }}"
        refuse: []
        lock_token: "{{ __rolling_config_lock.lock_token }}"

    - name: Note that the node was restored
      ansible.builtin.set_fact:
        __rolling_config_left: It has its previous config again.

  rescue:
    - name: Keep the previous config for a later attempt
      ansible.builtin.set_fact:
        __rolling_config_keep_backups: true
        __rolling_config_left: >-
          Its previous config could not be restored ({{ ansible_failed_result.msg | default('') }}),
          and is kept in {{ __rolling_config_previous.backup_file }}.
