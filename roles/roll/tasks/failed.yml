---
- name: Note what failed
  ansible.builtin.import_tasks: failure.yml

- name: Close the run
  block:
    - name: Run the last hooks, and release the lock
      ansible.builtin.include_tasks: abandon.yml
      when: __roll_lock is succeeded and __roll_lock | length > 0 and __roll_closed | length == 0
  rescue:
    - name: Go on to the summary, which is about the first failure
      ansible.builtin.meta: noop

- name: Sum up
  ansible.builtin.import_tasks: summary.yml

- name: Keep the failure for the play's own rescue
  ansible.builtin.set_fact:
    roll_failure: "{{ __roll_summary.failure }}"

# The run was made on one host for all of its cluster's, so the others must not go on, nor a later batch.
- name: Stop the play
  ansible.builtin.import_tasks: stop.yml
  any_errors_fatal: true
  when: query('daytwo.talos.cluster_hosts', '__roll_host') | selectattr('place', 'eq', 'batch') | length > 1

- name: Stop
  ansible.builtin.import_tasks: stop.yml
