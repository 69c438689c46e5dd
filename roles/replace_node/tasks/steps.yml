---
- name: Clear up after a run that was killed
  ansible.builtin.include_tasks: old_plans.yml
  when: replace_node_terraform_dir | length > 0

- name: Take the old node out
  when: __replace_node_state.next == 'take_out'
  block:
    - name: Save an etcd snapshot
      daytwo.talos.talos_etcd_snapshot:
        dest: "{{ replace_node_snapshot_dest and replace_node_snapshot_dest ~ '/' }}"
      register: __replace_node_snapshot

    - name: Drain, leave etcd, wipe, and delete the Node
      daytwo.talos.talos_replace_node:
        step: take_out
        lock_token: "{{ __replace_node_lock.lock_token }}"
        timeout: 2h
        evidence:
          reason: "{{ replace_node_reason }}"
          details: "{{ replace_node_details }}"
          snapshot: "{{ __replace_node_snapshot.snapshot | combine({'path': __replace_node_snapshot.dest}) }}"

- name: Make the machine anew
  ansible.builtin.include_tasks: "{{ 'terraform.yml' if replace_node_terraform_dir else 'own_tasks.yml' }}"
  vars:
    __replace_node_apply: true
  when: __replace_node_state.next in ['take_out', 'recreate']

- name: Wait for the new machine
  daytwo.talos.talos_replace_node:
    step: boot
    lock_token: "{{ __replace_node_lock.lock_token }}"
    timeout: "{{ replace_node_join_timeout }}"
  register: __replace_node_boot

- name: Give it its config
  daytwo.talos.talos_config:
    nodes: "{{ replace_node_target.address }}"
    maintenance: true
    src: "{{ replace_node_config }}"
    content: "{{ replace_node_config_content }}"
    patches: "{{ replace_node_config_patches }}"
    cert_fingerprints: "{{ replace_node_cert_fingerprints }}"
    accept: "{{ replace_node_accept }}"
    refuse: "{{ replace_node_refuse }}"
    lock_token: "{{ __replace_node_lock.lock_token }}"
    lock_duration: "{{ replace_node_lock_duration }}"
    timeout: "{{ replace_node_join_timeout }}"
  when:
    - __replace_node_boot.unconfigured
    - __replace_node_has_config

- name: Wait for the same name and address, a Ready Node and a vote
  daytwo.talos.talos_replace_node:
    step: join
    lock_token: "{{ __replace_node_lock.lock_token }}"
    timeout: "{{ replace_node_join_timeout }}"

- name: Check the gates, with the network plugin on the new node
  daytwo.talos.talos_health:
    baseline: compare
  register: __replace_node_health

- name: Write the evidence
  daytwo.talos.talos_replace_node:
    step: finish
    lock_token: "{{ __replace_node_lock.lock_token }}"
    dest: "{{ replace_node_report }}"
    evidence:
      validation:
        result: "{{ __replace_node_health.msg }}"
        healthy: "{{ __replace_node_health.healthy }}"
        gates: "{{ replace_node_gates }}"
        findings: "{{ __replace_node_health.findings }}"
  register: replace_node_result

- name: Note that all is done
  ansible.builtin.set_fact:
    __replace_node_outcome: finished

- name: Say where the report is
  ansible.builtin.debug:
    msg: "{{ replace_node_target.name }} is replaced. Report: {{ replace_node_result.report or 'none' }}"

- name: Say what is left to do by hand
  ansible.builtin.debug:
    msg: "{{ __replace_node_left.message }} {{ __replace_node_left.remedy }}"
  loop: "{{ replace_node_result.findings | selectattr('code', '==', 'recreation_cut_off') }}"
  loop_control:
    loop_var: __replace_node_left
    label: "{{ __replace_node_left.node }}"
