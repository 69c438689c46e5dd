---
- name: Ask before starting
  ansible.builtin.include_role:
    name: daytwo.talos.roll
    tasks_from: confirm
  vars:
    __roll_question: Follow this plan?
  when: upgrade_kubernetes_confirm | bool

- name: Take the lock
  daytwo.talos.k8s_maintenance_lock:
    operation: upgrade_kubernetes
    target: "{{ __upgrade_kubernetes_plan.version }}"
    lock_token: "{{ upgrade_kubernetes_lock_token }}"
    lock_duration: "{{ upgrade_kubernetes_lock_duration }}"
    lock_wait: "{{ upgrade_kubernetes_lock_wait }}"
    accept: "{{ upgrade_kubernetes_accept }}"
    refuse: "{{ upgrade_kubernetes_refuse }}"
    timeout: 24h
  register: __upgrade_kubernetes_lock

- name: Work under the lock
  block:
    - name: Upgrade Kubernetes to {{ __upgrade_kubernetes_plan.version }}
      daytwo.talos.talos_k8s_upgrade:
        lock_token: "{{ __upgrade_kubernetes_lock.lock_token }}"
      register: __upgrade_kubernetes_run

    - name: Show the summary
      ansible.builtin.debug:
        msg: "{{ __upgrade_kubernetes_run.msg }}"

  always:
    - name: Close the operation, and release the lock unless it is the caller's
      daytwo.talos.k8s_maintenance_lock:
        state: "{{ 'present' if upgrade_kubernetes_lock_token else 'absent' }}"
        outcome: "{{ 'finished' if __upgrade_kubernetes_run | default({'failed': true}) is succeeded else 'failed' }}"
        lock_token: "{{ __upgrade_kubernetes_lock.lock_token }}"
        lock_duration: "{{ upgrade_kubernetes_lock_duration }}"
