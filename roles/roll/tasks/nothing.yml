---
- name: Stand in for a task file that an operation does not have
  block: []
