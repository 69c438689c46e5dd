---
# This is the place to page someone.
- name: Log the failure
  ansible.builtin.lineinfile:
    path: "{{ repository }}/reports/changes.log"
    line: "{{ talos_cluster_name }} failed [{{ roll_failure.reason }}] on {{ roll_failure.nodes | join(',') }}: {{ roll_failure.report }}"
    create: true
    mode: "0644"
  delegate_to: localhost
