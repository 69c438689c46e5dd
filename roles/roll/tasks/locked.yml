---
- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: "{{ __roll_plan.operation }}"
    target: "{{ __roll_plan.target }}"
    resume: "{{ roll_settings.schedule.resume | default(true) }}"
    keep_renewed: "{{ __roll_start.attended or __roll_start.tasks | length > 0 }}"
  module_defaults:
    daytwo.talos.k8s_maintenance_lock: "{{ roll_settings.lock | combine(__roll_policy) }}"
  register: __roll_lock

- name: Work under the lock
  module_defaults:
    daytwo.talos.talos_health: "{{ __roll_gating }}"
  block:
    - name: Pull
      ansible.builtin.import_tasks: pull.yml
      tags: [prepull]

    - name: Note what is broken already
      ansible.builtin.import_tasks: baseline.yml

    - name: Prepare, and plan again
      ansible.builtin.include_tasks: prepare.yml
      when: __roll_start.attended or __roll_lock.steps | length > 0

    - name: Pass over the cluster
      ansible.builtin.include_tasks: "{{ 'next_pass.yml' if __roll_passes_done else 'pass.yml' }}"
      loop: "{{ __roll_plan.hops }}"
      loop_control:
        loop_var: __roll_shown
        index_var: __roll_passes_done
        label: "{{ __roll_shown.version or __roll_passes_done + 1 }}"

    - name: Finish
      ansible.builtin.import_tasks: "{{ [__roll_tasks ~ '/after.yml', role_path ~ '/tasks/nothing.yml'] | select('file') | first }}"
      when: not __roll_paused

    - name: Close
      ansible.builtin.import_tasks: close.yml
