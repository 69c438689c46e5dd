---
- name: Start with nothing done
  ansible.builtin.set_fact:
    roll_failed: false
    __roll_paused: false
    __roll_failure: {}
    __roll_first_plan: {}
    __roll_endpoints: []
    __roll_results: []
    __roll_started: "{{ now(utc=true, fmt='%Y-%m-%dT%H:%M:%SZ') }}"

- name: Check that the hooks exist
  ansible.builtin.assert:
    that: item | expanduser is file
    fail_msg: The hook {{ item }} is not a file. Nothing was changed.
    quiet: true
  loop: "{{ __roll_hooks.values() | flatten }}"

- name: Roll
  module_defaults:
    group/daytwo.talos.talos: "{{ __roll_access }}"
    group/daytwo.talos.k8s: "{{ __roll_access }}"
  block:
    - name: Plan the whole roll
      ansible.builtin.import_tasks: "{{ roll_name }}/plan.yml"

    - name: Keep the plan
      ansible.builtin.set_fact:
        __roll_first_plan: "{{ __roll_plan }}"
        __roll_endpoints: "{{ __roll_plan.endpoints }}"

    - name: Show the plan
      ansible.builtin.debug:
        msg: "{{ __roll_plan.table }}"
      changed_when: ansible_check_mode and __roll_plan.hops | length > 0

    - name: Follow the plan
      ansible.builtin.include_tasks: "{{ 'run.yml' if __roll_attended or ansible_check_mode else 'locked.yml' }}"
      when: __roll_plan.hops | length > 0 or __roll_plan.open_operation == roll_name

    - name: Bring the install images into step
      ansible.builtin.include_tasks: rolling_upgrade/install_images.yml
      when: roll_name == 'rolling_upgrade' and rolling_upgrade_update_install_image | bool and not roll_failed and not __roll_paused

  rescue:
    - name: Note what failed
      ansible.builtin.set_fact:
        roll_failed: true
        __roll_failure: "{{ __roll_failure or ansible_failed_result }}"
        __roll_first_plan: "{{ __roll_first_plan or ansible_failed_result }}"

- name: Sum up
  daytwo.talos.roll_report:
    operation: "{{ roll_name }}"
    cluster: "{{ inventory_hostname }}"
    started: "{{ __roll_started }}"
    plan: "{{ __roll_first_plan }}"
    task_results: "{{ __roll_results }}"
    failure: "{{ __roll_failure }}"
    dest: "{{ __roll_report }}"
  register: __roll_summary

- name: Show the summary
  ansible.builtin.debug:
    msg: "{{ __roll_summary.table }}"

- name: Publish the statistics
  ansible.builtin.set_stats:
    data: "{{ {roll_name: {inventory_hostname: __roll_summary.stats}} }}"

- name: Say where the run stopped
  ansible.builtin.fail:
    msg: "{{ __roll_summary.msg }}"
  when: roll_failed
