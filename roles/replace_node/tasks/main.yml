---
- name: Start from the endpoints that were given
  ansible.builtin.set_fact:
    __replace_node_endpoints: []

- name: Check that there is one way to make the machine anew
  ansible.builtin.assert:
    that:
      - (replace_node_terraform_dir | length > 0) != (replace_node_tasks | length > 0)
      - replace_node_terraform_dir | length == 0 or __replace_node_addresses | length > 0
      - replace_node_tasks | length == 0 or replace_node_tasks | expanduser is file
    fail_msg: >-
      Give replace_node_terraform_dir with replace_node_terraform_replace, or else a task file as replace_node_tasks.
      Nothing was changed.
    quiet: true

- name: Validate the config for the new machine
  daytwo.talos.talos_config_validate:
    src: "{{ replace_node_config }}"
    content: "{{ replace_node_config_content }}"
    patches: "{{ replace_node_config_patches }}"
    # The machine itself checks what depends on its platform.
    platform: cloud
    accept: "{{ replace_node_accept }}"
  when: __replace_node_has_config

- name: Replace
  module_defaults:
    group/daytwo.talos.talos: "{{ __replace_node_access }}"
    group/daytwo.talos.k8s: "{{ __replace_node_access }}"
    daytwo.talos.talos_replace_node: "{{ __replace_node_take_out | combine(__replace_node_steps) }}"
  block:
    - name: Check the other nodes, quorum, local data and the drain
      daytwo.talos.talos_replace_node:
        step: assess
      register: __replace_node_state

    - name: Keep the node and the endpoints that stay
      ansible.builtin.set_fact:
        replace_node_target:
          name: "{{ __replace_node_state.name }}"
          address: "{{ __replace_node_state.address }}"
          role: "{{ __replace_node_state.role }}"
        __replace_node_endpoints: "{{ __replace_node_state.endpoints }}"
        __replace_node_outcome: failed

    - name: Check the plan before anything is destroyed
      ansible.builtin.include_tasks: terraform.yml
      vars:
        __replace_node_apply: false
      when: replace_node_terraform_dir | length > 0 and __replace_node_state.next == 'take_out'

    - name: Say what comes next
      ansible.builtin.debug:
        msg: "{{ __replace_node_state.msg }}"
      changed_when: ansible_check_mode and __replace_node_state.next != 'nothing'

    - name: See the replacement through
      ansible.builtin.include_tasks: locked.yml
      when: __replace_node_state.next != 'nothing'
