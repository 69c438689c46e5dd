---
- name: Upgrade with k8s_drain, talosctl and a polled wait
  hosts: localhost
  gather_facts: false
  vars:
    talosctl_command: [upgrade, "--image=ghcr.io/siderolabs/installer:{{ talos_version }}"]
  tasks:
    - name: Upgrade each node
      ansible.builtin.include_tasks: tasks/shell_node.yml
      loop: "{{ talos_nodes }}"
