---
# The entry point of a role that takes no lock. It keeps to variables of its own, since a hook of a roll may call it.
- name: Note this host's settings
  ansible.builtin.set_fact:
    __roll_single_host: "{{ __roll_this_host }}"
    __roll_single_started: "{{ now(utc=true, fmt='%Y-%m-%dT%H:%M:%SZ') }}"
    __roll_single_failure: {}
  no_log: true

- name: Run once for each cluster
  ansible.builtin.include_tasks: single_run.yml
  when: query('daytwo.talos.cluster_hosts', '__roll_single_host') | length > 0
