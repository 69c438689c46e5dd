---
- name: Show changes to configs that are full of secrets
  hosts: localhost
  gather_facts: false
  module_defaults:
    daytwo.talos.talos_config:
      talosconfig: "{{ talosconfig }}"
      mode: staged
      accept: [staged_config_lost, config_drift]
  tasks:
    - name: Change the line beside the CA key
      daytwo.talos.talos_config:
        nodes: "{{ item.node }}"
        src: "{{ item.manifest }}"
        patches:
          - machine:
              certSANs: [beside.example]
      loop: "{{ cases }}"
      register: beside
      failed_when: beside is not changed

    - name: Change one secret and nothing else
      daytwo.talos.talos_config:
        nodes: "{{ item.node }}"
        content: "{{ lookup('ansible.builtin.file', item.manifest) | replace('-password', '-changed') }}"
      loop: "{{ cases }}"
      register: secret
      failed_when: secret is not changed or secret.nodes[0].changes | length != 1

    - name: Have the node quote a misspelt key with its value
      daytwo.talos.talos_config:
        nodes: "{{ item.node }}"
        patches:
          - machine:
              tokn: "{{ 'marker-typo' | upper }}"
      loop: "{{ cases }}"
      register: typo
      failed_when: typo.reason != 'config_invalid' or 'machine.tokn' not in typo.msg

    - name: Have the node refuse with a diff
      daytwo.talos.talos_config:
        nodes: "{{ item.node }}"
        src: "{{ item.manifest }}"
        mode: no_reboot
      loop: "{{ cases }}"
      register: refused
      failed_when: refused.reason != 'reboot_required'
