---
- name: Reboot, then upgrade
  hosts: localhost
  gather_facts: false
  roles:
    - daytwo.talos.rolling_reboot
    - daytwo.talos.rolling_upgrade
