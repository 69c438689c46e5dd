---
- name: Hold the lock through a task that is not ours
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Take the lock
      daytwo.talos.k8s_maintenance_lock:
        talosconfig: "{{ talosconfig }}"
        lock_duration: 2s
        keep_renewed: true

    - name: Say that it is held
      ansible.builtin.debug:
        msg: holding the lock

    - name: Wait until the test lets go
      ansible.builtin.wait_for:
        path: "{{ hook_release }}"
        timeout: 300
