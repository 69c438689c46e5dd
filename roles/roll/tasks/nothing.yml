---
# Ansible warns of an empty file, and leaves a task with this tag out of the output.
- name: Stand in for a task file that an operation does not have
  ansible.builtin.debug:
    msg: Nothing to do.
  tags: [never]
