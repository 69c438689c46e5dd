---
- name: Undo the wave as converge does
  ansible.builtin.import_tasks: ../../converge/tasks/undo.yml
