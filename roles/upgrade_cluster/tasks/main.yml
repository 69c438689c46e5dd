---
# These are read now, since the legs set variables of the same names.
- name: Gather the settings of the two roles
  ansible.builtin.set_fact:
    __upgrade_cluster_paused: false
    __upgrade_cluster_token: ""
    __upgrade_cluster_skip: "{{ [upgrade_cluster_skip, rolling_upgrade_skip | default([]), upgrade_kubernetes_skip | default([])] | flatten }}"
    __upgrade_cluster_given:
      image: "{{ rolling_upgrade_image | default(installer_image | default('')) }}"
      rolling_upgrade:
        accept: "{{ [upgrade_cluster_accept, rolling_upgrade_accept | default([])] | flatten }}"
        refuse: "{{ [upgrade_cluster_refuse, rolling_upgrade_refuse | default([])] | flatten }}"
        gates: "{{ [upgrade_cluster_gates, rolling_upgrade_gates | default([])] | flatten }}"
      upgrade_kubernetes:
        accept: "{{ [upgrade_cluster_accept, upgrade_kubernetes_accept | default([])] | flatten }}"
        refuse: "{{ [upgrade_cluster_refuse, upgrade_kubernetes_refuse | default([])] | flatten }}"
        gates: "{{ [upgrade_cluster_gates, upgrade_kubernetes_gates | default([])] | flatten }}"

- name: Upgrade Talos and Kubernetes
  module_defaults:
    group/daytwo.talos.talos: "{{ __upgrade_cluster_access }}"
    group/daytwo.talos.k8s: "{{ __upgrade_cluster_access }}"
  block:
    - name: Plan the route
      daytwo.talos.talos_upgrade_route:
        talos_version: "{{ upgrade_cluster_talos_version }}"
        kubernetes_version: "{{ upgrade_cluster_kubernetes_version }}"
        talos_via: "{{ upgrade_cluster_talos_via }}"
        kubernetes_via: "{{ upgrade_cluster_kubernetes_via }}"
        image: "{{ __upgrade_cluster_given.image }}"
        skip: "{{ __upgrade_cluster_skip }}"
        accept: "{{ __upgrade_cluster_given.upgrade_kubernetes.accept }}"
        refuse: "{{ __upgrade_cluster_given.upgrade_kubernetes.refuse }}"
      register: __upgrade_cluster_route

    - name: Show the route
      ansible.builtin.debug:
        msg: "{{ __upgrade_cluster_route.table }}"

    # Only the first leg starts from the cluster as it is, so only that one can be rehearsed.
    - name: Rehearse the first leg, or see to the manifests of a cluster that has arrived
      ansible.builtin.include_tasks: leg.yml
      vars:
        __upgrade_cluster_leg: "{{ __upgrade_cluster_route.legs[0] }}"
      when: ansible_check_mode or __upgrade_cluster_route.arrived

    - name: Follow the route
      ansible.builtin.include_tasks: locked.yml
      when: not ansible_check_mode and not __upgrade_cluster_route.arrived
