---
- name: Drain the node
  kubernetes.core.k8s_drain:
    kubeconfig: "{{ kubeconfig }}"
    name: "{{ item.name }}"
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
      wait_timeout: 300

- name: Run talosctl, which waits for the reboot
  ansible.builtin.command:
    argv: "{{ ['talosctl', '--talosconfig', talosconfig, '--nodes', item.ip, '--endpoints', item.ip] + talosctl_command }}"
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
