---
rolling_config_controlplane: ""
rolling_config_worker: ""
rolling_config_node_configs: {}
rolling_config_patches: []
rolling_config_controlplane_patches: []
rolling_config_worker_patches: []
rolling_config_node_patches: {}
rolling_config_mode: auto
rolling_config_canary_node: ""
rolling_config_canary_soak: 30s
rolling_config_soak: 0
rolling_config_gates: []
rolling_config_restore: true
rolling_config_backup_dir: ""
rolling_config_safety_net: true
rolling_config_try_timeout: 90s
rolling_config_settle_time: 10s
rolling_config_track_drift: true
rolling_config_talosconfig: "{{ talosconfig | default('') }}"
rolling_config_talosconfig_content: "{{ talosconfig_content | default('') }}"
rolling_config_context: "{{ talos_context | default('') }}"
rolling_config_endpoints: "{{ talos_endpoints | default([]) }}"
rolling_config_kubeconfig: "{{ kubeconfig | default('') }}"
rolling_config_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
rolling_config_kube_context: "{{ kube_context | default('') }}"
rolling_config_connect_timeout: 1m
rolling_config_nodes: "{{ talos_nodes | default([]) }}"
rolling_config_drain: true
rolling_config_delete_options: {}
rolling_config_keep_available: true
rolling_config_wait_for_replacements: true
rolling_config_surge: false
rolling_config_rules: []
rolling_config_accept: []
rolling_config_refuse: []
rolling_config_resume: true
rolling_config_reboot_timeout: 20m
rolling_config_health_timeout: 10m
rolling_config_lock_duration: 2m
rolling_config_lock_wait: 5m
rolling_config_lock_token: ""
