---
- name: Run modules for a host that cannot be connected to
  hosts: all
  gather_facts: false
  vars:
    nothing: null
    access:
      talosconfig: /from/the/group
      context: "{{ nothing }}"
  module_defaults:
    group/daytwo.talos.talos: "{{ access }}"
    group/daytwo.talos.k8s:
      context: kubernetes
    daytwo.talos.talos_other_probe:
      nodes: [only-for-the-other]
  tasks:
    - name: Pass types that JSON lacks, and a secret
      daytwo.talos.talos_probe:
        value: { date: 2026-01-02, list: [1, true] }
        secret: "{{ vaulted }}"
      environment:
        PROBE: "{{ 6 * 7 }}"
      register: typed

    - name: Run in check mode, and in silence
      daytwo.talos.k8s_probe:
        secret: "{{ vaulted }}"
      check_mode: true
      no_log: true
      register: checked

    - name: Run in the background
      daytwo.talos.talos_other_probe:
      async: 300
      poll: 1
      delegate_to: localhost
      register: background

    - name: Ask for the background where there is no machine
      daytwo.talos.talos_probe:
      async: 300
      poll: 1
      register: nowhere
      ignore_errors: true

    - name: Crash
      daytwo.talos.talos_probe:
        crash: true
      register: crashed
      ignore_errors: true

    - name: Check the results
      ansible.builtin.assert:
        quiet: true
        that:
          - "typed.value == {'date': '2026-01-02', 'list': [1, true]}"
          - typed.secret_length == 9 and typed.environment == '42' and not typed.check
          - typed.talosconfig == '/from/the/group' and typed.context == '' and typed.nodes == []
          - checked.check and checked.context == 'kubernetes' and checked.talosconfig == ''
          - background.finished | int == 1 and background.nodes == ['only-for-the-other'] and background.folder == typed.folder
          - nowhere.reason == 'invalid_argument' and 'delegate_to' in nowhere.msg
          - crashed.reason == 'error' and 'probe crashed' in crashed.msg
