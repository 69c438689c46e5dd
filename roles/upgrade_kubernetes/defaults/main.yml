---
upgrade_kubernetes_talosconfig: "{{ talosconfig | default('') }}"
upgrade_kubernetes_talosconfig_content: "{{ talosconfig_content | default('') }}"
upgrade_kubernetes_context: "{{ talos_context | default('') }}"
upgrade_kubernetes_endpoints: "{{ talos_endpoints | default([]) }}"
upgrade_kubernetes_kubeconfig: "{{ kubeconfig | default('') }}"
upgrade_kubernetes_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
upgrade_kubernetes_kube_context: "{{ kube_context | default('') }}"
upgrade_kubernetes_connect_timeout: 1m
upgrade_kubernetes_version: "{{ kubernetes_version | default('') }}"
upgrade_kubernetes_via: []
upgrade_kubernetes_skip: []
upgrade_kubernetes_pin: false
upgrade_kubernetes_manifests: talos
upgrade_kubernetes_take_over: []
upgrade_kubernetes_prune: false
upgrade_kubernetes_batch_size: 1
upgrade_kubernetes_drain: false
upgrade_kubernetes_delete_options: {}
upgrade_kubernetes_keep_available: true
upgrade_kubernetes_wait_for_replacements: true
upgrade_kubernetes_surge: false
upgrade_kubernetes_rules: []
upgrade_kubernetes_accept: []
upgrade_kubernetes_refuse: []
upgrade_kubernetes_gates: []
upgrade_kubernetes_soak: 0
upgrade_kubernetes_confirm: false
upgrade_kubernetes_component_timeout: 5m
upgrade_kubernetes_health_timeout: 10m
upgrade_kubernetes_timeout: 24h
upgrade_kubernetes_lock_duration: 2m
upgrade_kubernetes_lock_wait: 5m
upgrade_kubernetes_lock_token: ""
