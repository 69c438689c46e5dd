---
- name: Say that the hook has begun
  ansible.builtin.debug:
    msg: holding {{ roll_wave.nodes | join(',') }}

- name: Wait until the test lets go
  ansible.builtin.wait_for:
    path: "{{ hook_release }}"
    timeout: 300
