---
rolling_reboot_talosconfig: "{{ talosconfig | default('') }}"
rolling_reboot_talosconfig_content: "{{ talosconfig_content | default('') }}"
rolling_reboot_context: "{{ talos_context | default('') }}"
rolling_reboot_endpoints: "{{ talos_endpoints | default([]) }}"
rolling_reboot_kubeconfig: "{{ kubeconfig | default('') }}"
rolling_reboot_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
rolling_reboot_kube_context: "{{ kube_context | default('') }}"
rolling_reboot_connect_timeout: 1m
rolling_reboot_reboot_mode: default
rolling_reboot_nodes: "{{ talos_nodes | default([]) }}"
rolling_reboot_selector: ""
rolling_reboot_skip: []
rolling_reboot_skip_selector: ""
rolling_reboot_batch_size: 1
rolling_reboot_canary: true
rolling_reboot_drain: true
rolling_reboot_delete_options: {}
rolling_reboot_keep_available: true
rolling_reboot_wait_for_replacements: true
rolling_reboot_surge: false
rolling_reboot_rules: []
rolling_reboot_accept: []
rolling_reboot_refuse: []
rolling_reboot_gates: []
rolling_reboot_soak: 0
rolling_reboot_confirm: false
rolling_reboot_confirm_waves: false
rolling_reboot_window: {}
rolling_reboot_hooks: {}
rolling_reboot_report: ""
rolling_reboot_resume: true
rolling_reboot_reboot_timeout: 20m
rolling_reboot_health_timeout: 10m
rolling_reboot_lock_duration: 2m
rolling_reboot_lock_wait: 5m
rolling_reboot_lock_token: ""
