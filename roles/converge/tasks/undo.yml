---
- name: Restore the previous config of {{ roll_wave.nodes | join(', ') }}
  daytwo.talos.talos_converge:
    step: restore
    machines: "{{ __roll_plan.machines }}"
    previous: "{{ __converge_previous.nodes }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"
  when: roll_wave.options.step == 'configure' and __converge_previous.nodes | default([]) | length > 0

- name: Go back to the previous Talos
  ansible.builtin.import_tasks: ../../rolling_upgrade/tasks/undo.yml
  when: roll_wave.options.step == 'upgrade'
