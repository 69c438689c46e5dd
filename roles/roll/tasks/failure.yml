---
- name: Note what failed
  ansible.builtin.set_fact:
    roll_failed: true
    __roll_failure: "{{ __roll_failure or (__roll_results | last if 'logged' in __roll_failed_task else __roll_failed_task) }}"
  vars:
    # Ansible sets no result if a file cannot be included.
    __roll_failed_task: "{{ ansible_failed_result | default({'msg': 'A task file could not be loaded. The error is above.'}) }}"
