---
- name: Lift the silences that a killed run left, where no wave will
  ansible.builtin.import_tasks: silence.yml
  vars:
    __roll_silenced: []
  when: __roll_plan.hops | length == 0

- name: Save an etcd snapshot
  daytwo.talos.talos_etcd_snapshot:
    dest: "{{ __roll_schedule.snapshot_dest }}/"
  when: __roll_schedule.snapshot_dest | length > 0 and __roll_plan.hops | length > 0

- name: Run the before_run hooks
  ansible.builtin.include_tasks: "{{ __roll_hook }}"
  loop: "{{ __roll_schedule.hooks.before_run }}"
  loop_control:
    loop_var: __roll_hook

# After a wait for the lock, a prompt or a hook, the nodes may no longer be as they were planned.
- name: Plan again
  ansible.builtin.import_tasks: "{{ __roll_tasks }}/plan.yml"
  vars:
    __roll_order: "{{ __roll_plan.hops[0].order | default([]) }}"
    __roll_quiet: "{{ __roll_lock.steps | length == 0 }}"
