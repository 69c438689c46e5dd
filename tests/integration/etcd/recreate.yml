---
- name: Make the machine anew
  ansible.builtin.command:
    argv: "{{ [lab_binary, 'replace', '--dir', lab_dir, replace_node_target.name] + lab_flags | default([]) }}"
  changed_when: true
  when: not stop_before_recreating | default(false)

- name: Stop as a run that is killed here would
  ansible.builtin.fail:
    msg: cut off
  when: stop_before_recreating | default(false) or stop_after_recreating | default(false)
