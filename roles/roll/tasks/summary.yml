---
- name: Sum up
  ansible.builtin.import_tasks: report.yml

- name: Publish the statistics
  ansible.builtin.set_stats:
    data: "{{ dict(__roll_roles | product([{inventory_hostname: __roll_summary.stats}])) }}"
