---
- name: Look once more, and record that the machine is being made anew
  daytwo.talos.talos_replace_node:
    step: recreate
    lock_token: "{{ __replace_node_lock.lock_token }}"
    evidence:
      tasks: "{{ replace_node_tasks }}"
  register: __replace_node_last_look

- name: Run the tasks that make the machine
  ansible.builtin.include_tasks: "{{ replace_node_tasks | expanduser | realpath }}"
  when: __replace_node_last_look.next == 'recreate'
