---
- name: Note what failed
  ansible.builtin.set_fact:
    roll_failed: true
    __roll_failure: "{{ ansible_failed_result }}"
    __roll_results: "{{ __roll_results + [__roll_step] }}"

- name: Roll the wave back
  when:
    - roll_wave.action == 'upgrade'
    - rolling_upgrade_rollback | bool
    - __roll_step.switched | default([]) | length > 0
  block:
    - name: Roll back {{ __roll_step.switched | join(', ') }}
      daytwo.talos.talos_rollback:
        nodes: "{{ __roll_step.switched }}"
        from_version: "{{ roll_wave.version }}"
      register: __roll_undone
  always:
    - name: Keep the rollback's results
      ansible.builtin.set_fact:
        __roll_results: "{{ __roll_results + [__roll_undone] }}"

- name: Stop the roll
  ansible.builtin.fail:
    msg: The wave of {{ roll_wave.nodes | join(', ') }} failed, so no further node is touched.
