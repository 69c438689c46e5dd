---
- name: Read the Node while the hook has its turn
  ansible.builtin.command:
    argv: [kubectl, --kubeconfig, "{{ kubeconfig }}", get, node, "{{ roll_wave.nodes[0] }}", -o, "jsonpath={.spec.unschedulable}"]
  changed_when: false
  register: cordoned

- name: Note that the hook ran
  ansible.builtin.lineinfile:
    path: "{{ hook_log }}"
    line: "{{ roll_wave.nodes[0] }} cordoned={{ cordoned.stdout }}"
    create: true
    mode: "0600"
