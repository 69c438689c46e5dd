---
- name: Save what a task file of the user's is given
  ansible.builtin.copy:
    content: "{{ {saved: lookup('ansible.builtin.vars', saved)} | to_json }}"
    dest: "{{ saved_to }}"
    mode: "0600"
  delegate_to: localhost

- name: Make the machine anew
  ansible.builtin.import_tasks: ../etcd/recreate.yml
  when: saved == 'replace_node_target'
