---
- name: Upgrade a cluster that only the bastion can reach
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Upgrade
      ansible.builtin.import_role:
        name: daytwo.talos.rolling_upgrade
      delegate_to: bastion
