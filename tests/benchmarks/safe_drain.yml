---
- name: Drain with this collection
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain the node
      daytwo.talos.k8s_safe_drain:
        kubeconfig: "{{ kubeconfig }}"
        name: "{{ node | default('w1') }}"
        keep_available: "{{ careful }}"
        wait_for_replacements: "{{ careful }}"
        delete_options:
          ignore_daemonsets: true
          delete_emptydir_data: true
          wait_timeout: 300
