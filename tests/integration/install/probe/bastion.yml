---
- name: Run modules on a bastion
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run there, in check mode
      daytwo.talos.talos_probe:
        talosconfig: ~/talosconfig
      check_mode: true
      delegate_to: bastion
      register: there

    - name: Run there in the background
      daytwo.talos.k8s_probe:
      async: 300
      poll: 1
      delegate_to: bastion
      register: background

    - name: Run here
      daytwo.talos.talos_probe:
        talosconfig: ~/talosconfig
      register: here

    - name: Check the results
      ansible.builtin.assert:
        quiet: true
        that:
          - there.environment == 'bastion' and there.check
          - background.environment == 'bastion' and background.finished | int == 1
          - here.environment == '' and here.talosconfig != there.talosconfig
