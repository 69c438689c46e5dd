---
- name: Use labels from the inventory
  hosts: talos_nodes
  gather_facts: false
  tasks:
    - name: Show a label, and its composed copy
      ansible.builtin.debug:
        msg: "{{ talos_node_labels.a }} and {{ copied }}"
