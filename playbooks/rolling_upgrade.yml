---
- name: Upgrade Talos on a whole cluster, wave by wave
  hosts: "{{ talos_clusters | default('localhost') }}"
  gather_facts: false
  serial: 1
  roles:
    - daytwo.talos.rolling_upgrade
