---
# A plan holds the state's secrets, so it is kept in a folder of mode 0700 and never shown.
- name: Make a private folder for the plan
  ansible.builtin.tempfile:
    state: directory
    path: "{{ __replace_node_temp }}"
    prefix: "{{ __replace_node_folder_prefix }}"
  delegate_to: localhost
  check_mode: false
  changed_when: false
  register: __replace_node_folder

- name: Plan, check and apply
  block:
    - name: Save a plan that replaces the machine
      ansible.builtin.command:
        argv: >-
          {{ __replace_node_terraform + ['plan', '-input=false', '-no-color', '-out=' ~ __replace_node_plan_file]
             + __replace_node_addresses | map('regex_replace', '^', '-replace=') | list + replace_node_terraform_args }}
      delegate_to: localhost
      check_mode: false
      changed_when: false

    - name: Write the plan as JSON
      ansible.builtin.shell:
        cmd: >-
          {{ (__replace_node_terraform + ['show', '-json', __replace_node_plan_file]) | map('quote') | join(' ') }}
          > {{ (__replace_node_plan_file ~ '.json') | quote }}
      delegate_to: localhost
      check_mode: false
      changed_when: false

    - name: Check that the plan touches nothing else
      daytwo.talos.terraform_plan_check:
        plan_json: "{{ __replace_node_plan_file }}.json"
        replace: "{{ __replace_node_addresses }}"
        allow: "{{ replace_node_terraform_allow }}"
        secrets: "{{ replace_node_terraform_secrets }}"
        keep: "{{ replace_node_terraform_keep }}"
        accept: "{{ replace_node_accept }}"
        refuse: "{{ replace_node_refuse }}"
      register: __replace_node_plan

    - name: Look once more, and record that the machine is being made anew
      daytwo.talos.talos_replace_node:
        step: recreate
        lock_token: "{{ __replace_node_lock.lock_token }}"
        evidence:
          plan:
            sha256: "{{ __replace_node_plan.sha256 }}"
            changes: "{{ __replace_node_plan.changes }}"
      register: __replace_node_last_look
      when: __replace_node_apply

    - name: Apply that same plan
      ansible.builtin.command:
        argv: "{{ __replace_node_terraform + ['apply', '-input=false', '-no-color', __replace_node_plan_file] }}"
      delegate_to: localhost
      changed_when: true
      when: __replace_node_apply and __replace_node_last_look.next == 'recreate'

  always:
    - name: Delete the plan
      ansible.builtin.file:
        path: "{{ __replace_node_folder.path }}"
        state: absent
      delegate_to: localhost
      check_mode: false
      changed_when: false
