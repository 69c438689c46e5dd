---
- name: Upgrade Talos to {{ __upgrade_cluster_leg.version }}
  ansible.builtin.include_role:
    name: daytwo.talos.rolling_upgrade
  vars:
    rolling_upgrade_talosconfig: "{{ upgrade_cluster_talosconfig }}"
    rolling_upgrade_talosconfig_content: "{{ upgrade_cluster_talosconfig_content }}"
    rolling_upgrade_context: "{{ upgrade_cluster_context }}"
    rolling_upgrade_endpoints: "{{ upgrade_cluster_endpoints }}"
    rolling_upgrade_kubeconfig: "{{ upgrade_cluster_kubeconfig }}"
    rolling_upgrade_kubeconfig_content: "{{ upgrade_cluster_kubeconfig_content }}"
    rolling_upgrade_kube_context: "{{ upgrade_cluster_kube_context }}"
    rolling_upgrade_connect_timeout: "{{ upgrade_cluster_connect_timeout }}"
    rolling_upgrade_version: "{{ __upgrade_cluster_leg.version }}"
    rolling_upgrade_via: "{{ __upgrade_cluster_leg.via }}"
    rolling_upgrade_skip: "{{ __upgrade_cluster_skip }}"
    rolling_upgrade_accept: "{{ __upgrade_cluster_given.rolling_upgrade.accept }}"
    rolling_upgrade_refuse: "{{ __upgrade_cluster_given.rolling_upgrade.refuse }}"
    rolling_upgrade_gates: "{{ __upgrade_cluster_given.rolling_upgrade.gates }}"
    rolling_upgrade_lock_token: "{{ __upgrade_cluster_token }}"
    rolling_upgrade_lock_duration: "{{ upgrade_cluster_lock_duration }}"
    # The route is one for the whole cluster.
    rolling_upgrade_nodes: []
    rolling_upgrade_selector: ""
    rolling_upgrade_image: "{{ __upgrade_cluster_leg.image }}"
  when: __upgrade_cluster_leg.kind == 'talos' and not __upgrade_cluster_paused

- name: Note whether the maintenance window has closed
  ansible.builtin.set_fact:
    __upgrade_cluster_paused: "{{ __roll_paused }}"
  when: __upgrade_cluster_leg.kind == 'talos' and not __upgrade_cluster_paused

- name: Upgrade Kubernetes to {{ __upgrade_cluster_leg.version }}
  ansible.builtin.include_role:
    name: daytwo.talos.upgrade_kubernetes
  vars:
    upgrade_kubernetes_talosconfig: "{{ upgrade_cluster_talosconfig }}"
    upgrade_kubernetes_talosconfig_content: "{{ upgrade_cluster_talosconfig_content }}"
    upgrade_kubernetes_context: "{{ upgrade_cluster_context }}"
    upgrade_kubernetes_endpoints: "{{ upgrade_cluster_endpoints }}"
    upgrade_kubernetes_kubeconfig: "{{ upgrade_cluster_kubeconfig }}"
    upgrade_kubernetes_kubeconfig_content: "{{ upgrade_cluster_kubeconfig_content }}"
    upgrade_kubernetes_kube_context: "{{ upgrade_cluster_kube_context }}"
    upgrade_kubernetes_connect_timeout: "{{ upgrade_cluster_connect_timeout }}"
    upgrade_kubernetes_version: "{{ __upgrade_cluster_leg.version }}"
    upgrade_kubernetes_via: "{{ __upgrade_cluster_leg.via }}"
    upgrade_kubernetes_skip: "{{ __upgrade_cluster_skip }}"
    upgrade_kubernetes_accept: "{{ __upgrade_cluster_given.upgrade_kubernetes.accept }}"
    upgrade_kubernetes_refuse: "{{ __upgrade_cluster_given.upgrade_kubernetes.refuse }}"
    upgrade_kubernetes_gates: "{{ __upgrade_cluster_given.upgrade_kubernetes.gates }}"
    upgrade_kubernetes_lock_token: "{{ __upgrade_cluster_token }}"
    upgrade_kubernetes_lock_duration: "{{ upgrade_cluster_lock_duration }}"
    upgrade_kubernetes_pin: "{{ not __upgrade_cluster_route.arrived }}"
  when: __upgrade_cluster_leg.kind == 'kubernetes' and not __upgrade_cluster_paused
