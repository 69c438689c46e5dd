---
# The tags are spelled out, since under include_role ansible-core 2.15 reads them before it has this role's variables.
- name: Note this host's settings
  ansible.builtin.set_fact:
    __roll_host: "{{ __roll_this_host }}"
    __roll_started: "{{ now(utc=true, fmt='%Y-%m-%dT%H:%M:%SZ') }}"
    __roll_start: {}
    __roll_plan: {}
    __roll_lock: {}
    __roll_closed: {}
    __roll_failure: {}
    __roll_paused: false
    roll_failed: false
    roll_failure: {}
  no_log: true
  tags: ["{{ 'daytwo_talos' if 'plan' in ansible_skip_tags else 'plan' }}", "{{ 'daytwo_talos' if 'prepull' in ansible_skip_tags else 'prepull' }}"]

- name: Run once for each cluster
  ansible.builtin.include_tasks: run.yml
  when: query('daytwo.talos.cluster_hosts', '__roll_host') | length > 0
  tags: ["{{ 'daytwo_talos' if 'plan' in ansible_skip_tags else 'plan' }}", "{{ 'daytwo_talos' if 'prepull' in ansible_skip_tags else 'prepull' }}"]
