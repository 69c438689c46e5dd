---
- name: Remove nodes, and keep the result
  hosts: localhost
  gather_facts: false
  roles:
    - daytwo.talos.remove_node
  post_tasks:
    - name: Save the result
      ansible.builtin.copy:
        content: "{{ remove_node_result | to_json }}"
        dest: "{{ result_file }}"
        mode: "0600"
