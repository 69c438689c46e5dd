---
- name: Ask the operator
  ansible.builtin.pause:
    prompt: "{{ __roll_question }} Type yes to go on"
  register: __roll_answer

- name: Stop without a yes
  ansible.builtin.fail:
    msg: The run was not confirmed. A prompt needs a terminal; in AWX, use an approval node instead.
  when: __roll_answer.user_input | default('') | trim | lower not in ['y', 'yes']
