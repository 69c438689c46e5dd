---
- name: Drain with kubernetes.core
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain the node
      kubernetes.core.k8s_drain:
        kubeconfig: "{{ kubeconfig }}"
        name: w1
        delete_options:
          ignore_daemonsets: true
          delete_emptydir_data: true
          wait_timeout: 300
          wait_sleep: "{{ wait_sleep | default(omit) }}"
