---
- name: Roll
  module_defaults:
    group/daytwo.talos.talos: "{{ __roll_access | combine(__roll_policy) }}"
    group/daytwo.talos.k8s: "{{ __roll_access }}"
    group/daytwo.talos.locked: "{{ __roll_held }}"
    group/daytwo.talos.draining: "{{ __roll_own.drain | default({}) }}"
    daytwo.talos.roll_report: "{{ __roll_access }}"
  block:
    - name: Plan
      tags: ["{{ __roll_tag_plan }}", "{{ __roll_tag_prepull }}"]
      block:
        - name: Check the variables, and find the cluster
          daytwo.talos.talos_run_start:
            settings: "{{ roll_settings }}"
            variables: "{{ __roll_variables }}"
            hosts: "{{ query('daytwo.talos.cluster_hosts', '__roll_host') }}"
          register: __roll_start

        - name: Plan the whole run
          ansible.builtin.import_tasks: "{{ __roll_tasks }}/plan.yml"
          when: not __roll_start.idle

    # The whole run pulls under the lock, once it is confirmed and its window is open.
    - name: Pull the images, and do no more
      ansible.builtin.import_tasks: pull.yml
      when: "'prepull' in ansible_run_tags"
      tags: [never, prepull]

    # The default is for older ansible-core, which evaluates this name again with no host for each import below it.
    - name: Follow the plan
      ansible.builtin.include_tasks: >-
        {{ 'locked.yml' if __roll_plan.pending | default(false) and
           not (__roll_start.attended or ansible_check_mode or __roll_plan.new_cluster | default(false)) else 'attended.yml' }}
      when: not __roll_start.idle

    - name: Sum up
      ansible.builtin.import_tasks: summary.yml

  rescue:
    - name: Say why the run stopped
      ansible.builtin.import_tasks: failed.yml
      tags: ["{{ __roll_tag_plan }}", "{{ __roll_tag_prepull }}"]
