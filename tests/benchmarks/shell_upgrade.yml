---
- name: Upgrade with k8s_drain, talosctl and a polled wait
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Upgrade each node
      ansible.builtin.include_tasks: tasks/shell_upgrade_node.yml
      loop: "{{ talos_nodes }}"
