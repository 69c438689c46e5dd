---
- name: Take the nodes down and verify them
  block:
    - name: Take the nodes down
      ansible.builtin.import_tasks: "{{ roll_name }}/take_down.yml"

    - name: Check the gates after {{ roll_wave.nodes | join(', ') }}
      daytwo.talos.talos_health:
        baseline: compare
        since: "{{ __roll_step.back_at }}"
        soak: "{{ __roll_soak }}"
        unfinished: "{{ roll_wave.unfinished }}"
      register: __roll_health

    - name: Keep the wave's results
      ansible.builtin.set_fact:
        __roll_results: "{{ __roll_results + [__roll_step, __roll_health] }}"
  rescue:
    - name: Deal with the failed wave
      ansible.builtin.include_tasks: wave_failed.yml
