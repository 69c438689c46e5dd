---
- name: Ask before starting
  ansible.builtin.include_role:
    name: daytwo.talos.roll
    tasks_from: confirm
  vars:
    __roll_question: Follow this route?
  when: upgrade_cluster_confirm | bool

# It opens no operation, so that each leg finds its own as an earlier run left it.
- name: Take the lock for the whole route
  daytwo.talos.k8s_maintenance_lock:
    lock_duration: "{{ upgrade_cluster_lock_duration }}"
    lock_wait: "{{ upgrade_cluster_lock_wait }}"
    timeout: 24h
  register: __upgrade_cluster_lock

- name: Work under the lock
  block:
    - name: Keep its token for the legs
      ansible.builtin.set_fact:
        __upgrade_cluster_token: "{{ __upgrade_cluster_lock.lock_token }}"

    - name: Take each leg
      ansible.builtin.include_tasks: leg.yml
      loop: "{{ __upgrade_cluster_route.legs }}"
      loop_control:
        loop_var: __upgrade_cluster_leg
        label: "{{ __upgrade_cluster_leg.kind }} {{ __upgrade_cluster_leg.version }}"

    - name: Say where the run ended
      ansible.builtin.debug:
        msg: >-
          {{ 'The maintenance window has closed. The same playbook goes on from here.' if __upgrade_cluster_paused
             else 'The cluster runs Talos ' ~ __upgrade_cluster_route.hops[-1].talos_version
                  ~ ' with Kubernetes ' ~ __upgrade_cluster_route.hops[-1].kubernetes_version ~ '.' }}

  always:
    # A leg that finished has closed its operation. This outcome leaves any other for the next run.
    - name: Release the lock
      daytwo.talos.k8s_maintenance_lock:
        state: absent
        outcome: failed
        lock_token: "{{ __upgrade_cluster_lock.lock_token }}"
