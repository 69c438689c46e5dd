---
- name: Run the tasks that install the network plugin
  ansible.builtin.include_tasks: "{{ roll_settings.request.install_cni }}"
  vars:
    converge_cni_kubeconfig: "{{ __roll_plan.cluster_dir }}/access/kubeconfig"

- name: Wait for the nodes to be Ready
  daytwo.talos.talos_health:
    timeout: "{{ __roll_schedule.health_timeout }}"
    exclude: "{{ __roll_plan.exclude }}"
