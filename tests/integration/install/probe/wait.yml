---
- name: Wait until a file is removed
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait
      daytwo.talos.talos_probe:
        wait: "{{ wait_file }}"
      delegate_to: "{{ machine | default('localhost') }}"
