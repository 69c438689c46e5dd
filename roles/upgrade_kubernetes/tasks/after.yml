---
- name: Publish the versions
  ansible.builtin.set_stats:
    data:
      upgrade_kubernetes: "{{ {inventory_hostname: __upgrade_kubernetes_versions} }}"
  vars:
    __upgrade_kubernetes_versions:
      from_version: "{{ __roll_plans[0].from_version }}"
      version: "{{ __roll_plans[0].version }}"
      changed: "{{ not __roll_plans[0].up_to_date }}"
