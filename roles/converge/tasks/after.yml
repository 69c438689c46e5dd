---
- name: "{{ 'Check that the cluster is as its folder says' if __roll_lock else 'Keep the credentials in access/ current' }}"
  daytwo.talos.talos_converge:
    step: "{{ 'finish' if __roll_lock else 'access' }}"
    skip: "{{ __roll_selection.skip }}"
    digest: "{{ __roll_plan.digest }}"
    machines: "{{ __roll_plan.machines }}"
  module_defaults:
    daytwo.talos.talos_converge: "{{ roll_settings.change }}"
  when: not ansible_check_mode

- name: Install the network plugin
  ansible.builtin.include_tasks: "{{ __roll_tasks }}/cni.yml"
  when: __roll_plan.without_cni and roll_settings.request.install_cni | length > 0 and not ansible_check_mode
