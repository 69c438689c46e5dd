---
- name: Finish the upgrade of Talos
  ansible.builtin.import_tasks: ../../rolling_upgrade/tasks/after.yml
  vars:
    __roll_role: rolling_upgrade

- name: Finish the upgrade of Kubernetes
  ansible.builtin.import_tasks: ../../upgrade_kubernetes/tasks/after.yml
