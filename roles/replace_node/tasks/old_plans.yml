---
# A killed run cannot delete its plan, which holds the state's secrets. Under the lock, no other run is applying one.
- name: Find the plans that earlier runs made for this machine
  ansible.builtin.find:
    paths: "{{ __replace_node_temp }}"
    patterns: "{{ __replace_node_folder_prefix }}*"
    file_type: directory
  delegate_to: localhost
  register: __replace_node_old_plans

- name: Delete them, unless they are another user's
  ansible.builtin.file:
    path: "{{ __replace_node_old_plan }}"
    state: absent
  loop: "{{ __replace_node_old_plans.files | map(attribute='path') }}"
  loop_control:
    loop_var: __replace_node_old_plan
  delegate_to: localhost
  changed_when: false
  failed_when: false
