---
- name: Start the run, if the operator and the window allow
  when: __roll_plan.pending
  block:
    - name: Ask before starting
      ansible.builtin.include_tasks: confirm.yml
      vars:
        __roll_question: Follow this plan?
      when: __roll_schedule.confirm and not ansible_check_mode

    - name: Look at the window
      ansible.builtin.include_tasks: window.yml
      when: __roll_schedule.window | length > 0

    - name: Tell of the start
      ansible.builtin.import_tasks: notify.yml
      vars:
        __roll_event: {kind: start, target: "{{ __roll_plan.target }}", waves: "{{ __roll_plan.wave_count }}", message: "{{ __roll_plan.table | first }}"}
      when: __roll_notifies and not __roll_paused

    # There is no lock to take before this, and the plan that it leaves is of a running cluster.
    - name: Make the cluster
      ansible.builtin.include_tasks: "{{ __roll_tasks }}/create.yml"
      when: __roll_plan.new_cluster | default(false) and not (ansible_check_mode or __roll_paused)

    - name: "{{ 'Check the gates, as the real run would' if ansible_check_mode else 'Work under the lock' }}"
      ansible.builtin.include_tasks: "{{ 'baseline.yml' if ansible_check_mode else 'locked.yml' }}"
      when: (ansible_check_mode or not __roll_paused) and not __roll_plan.new_cluster | default(false)

- name: Do what needs no wave
  ansible.builtin.include_tasks: "{{ __roll_tasks }}/after.yml"
  when: (ansible_check_mode or not __roll_plan.pending) and (__roll_tasks ~ '/after.yml') is file
