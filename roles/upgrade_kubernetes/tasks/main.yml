---
- name: Upgrade Kubernetes
  module_defaults:
    group/daytwo.talos.talos: "{{ __upgrade_kubernetes_access }}"
    group/daytwo.talos.k8s: "{{ __upgrade_kubernetes_access }}"
    daytwo.talos.talos_k8s_upgrade: "{{ __upgrade_kubernetes_request }}"
  block:
    - name: Plan the upgrade
      daytwo.talos.talos_k8s_upgrade:
      check_mode: true
      register: __upgrade_kubernetes_plan
      changed_when: ansible_check_mode and not __upgrade_kubernetes_plan.up_to_date | default(true)

    - name: Show the plan
      ansible.builtin.debug:
        msg: "{{ __upgrade_kubernetes_plan.table }}"

    - name: Follow the plan
      ansible.builtin.include_tasks: locked.yml
      when:
        - not ansible_check_mode
        - not __upgrade_kubernetes_plan.up_to_date or __upgrade_kubernetes_plan.open_operation == 'upgrade_kubernetes'

- name: Publish the statistics
  ansible.builtin.set_stats:
    data:
      upgrade_kubernetes: "{{ {inventory_hostname: __upgrade_kubernetes_stats} }}"
