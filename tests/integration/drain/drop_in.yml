---
- name: Run tasks that were written for kubernetes.core.k8s_drain
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain the front tier
      daytwo.talos.k8s_safe_drain:
        kubeconfig: "{{ kubeconfig }}"
        validate_certs: true
        persist_config: false
        state: drain
        name: "{{ node }}"
        pod_selectors:
          - tier=front
          - app!=db
        delete_options:
          terminate_grace_period: 30
          force: false
          ignore_daemonsets: true
          delete_emptydir_data: true
          disable_eviction: false
          wait_timeout: 300
          wait_sleep: 5
      register: drained

    - name: Read the result under its old key
      ansible.builtin.assert:
        that: "'evicted 2 pod' in drained.result"

    - name: Uncordon, with the kubeconfig as a dictionary
      daytwo.talos.k8s_safe_drain:
        kubeconfig: "{{ lookup('ansible.builtin.file', kubeconfig) | from_yaml }}"
        state: uncordon
        name: "{{ node }}"
