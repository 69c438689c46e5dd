---
- name: Do the wave as converge does
  ansible.builtin.import_tasks: ../../converge/tasks/act.yml
