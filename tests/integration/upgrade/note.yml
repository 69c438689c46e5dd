---
- name: Note that the hook ran
  ansible.builtin.lineinfile:
    path: "{{ hook_log }}"
    line: "{{ __roll_hook | basename | splitext | first }} {{ roll_wave.nodes | default([]) | join(',') }} failed={{ roll_failed }}"
    create: true
    mode: "0600"
