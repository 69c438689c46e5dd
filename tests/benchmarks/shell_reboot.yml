---
- name: Reboot with k8s_drain, talosctl and a polled wait
  hosts: localhost
  gather_facts: false
  vars:
    talosctl_command: [reboot]
  tasks:
    - name: Reboot each node
      ansible.builtin.include_tasks: tasks/shell_node.yml
      loop: "{{ talos_nodes }}"
