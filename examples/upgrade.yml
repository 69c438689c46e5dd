---
- name: Upgrade staging
  hosts: staging
  gather_facts: false
  roles:
    - daytwo.talos.rolling_upgrade

- name: Upgrade prod
  hosts: prod
  gather_facts: false
  roles:
    - daytwo.talos.rolling_upgrade
