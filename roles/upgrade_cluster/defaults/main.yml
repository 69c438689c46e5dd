---
upgrade_cluster_talosconfig: "{{ talosconfig | default('') }}"
upgrade_cluster_talosconfig_content: "{{ talosconfig_content | default('') }}"
upgrade_cluster_context: "{{ talos_context | default('') }}"
upgrade_cluster_endpoints: "{{ talos_endpoints | default([]) }}"
upgrade_cluster_kubeconfig: "{{ kubeconfig | default('') }}"
upgrade_cluster_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
upgrade_cluster_kube_context: "{{ kube_context | default('') }}"
upgrade_cluster_connect_timeout: 1m
upgrade_cluster_talos_version: "{{ talos_version | default('') }}"
upgrade_cluster_kubernetes_version: "{{ kubernetes_version | default('') }}"
upgrade_cluster_talos_via: []
upgrade_cluster_kubernetes_via: []
upgrade_cluster_skip: []
upgrade_cluster_accept: []
upgrade_cluster_refuse: []
upgrade_cluster_gates: []
upgrade_cluster_confirm: false
upgrade_cluster_lock_duration: 2m
upgrade_cluster_lock_wait: 5m
