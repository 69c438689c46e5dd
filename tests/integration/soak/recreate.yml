---
- name: Make the machine anew, without a config if the role has one to give
  ansible.builtin.command:
    argv: "{{ [lab_binary, 'replace', '--dir', lab_dir, replace_node_target.name] + (['--maintenance'] if replace_node_config else []) }}"
  changed_when: true
