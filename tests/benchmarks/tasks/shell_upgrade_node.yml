---
- name: Drain the node
  kubernetes.core.k8s_drain:
    kubeconfig: "{{ kubeconfig }}"
    name: "{{ item.name }}"
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
      wait_timeout: 300

- name: Upgrade it, which waits for its reboot
  ansible.builtin.command:
    argv:
      - talosctl
      - upgrade
      - --talosconfig={{ talosconfig }}
      - --nodes={{ item.ip }}
      - --endpoints={{ item.ip }}
      - --image=ghcr.io/siderolabs/installer:{{ talos_version }}
  changed_when: true

- name: Poll until it is Ready
  kubernetes.core.k8s_info:
    kubeconfig: "{{ kubeconfig }}"
    kind: Node
    name: "{{ item.name }}"
  register: seen
  retries: 40
  delay: 15
  until: (seen.resources[0].status.conditions | default([]) | items2dict(key_name='type', value_name='status')).Ready | default('') == 'True'

- name: Uncordon it
  kubernetes.core.k8s_drain:
    kubeconfig: "{{ kubeconfig }}"
    name: "{{ item.name }}"
    state: uncordon
