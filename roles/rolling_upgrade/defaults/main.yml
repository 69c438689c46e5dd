---
rolling_upgrade_talosconfig: "{{ talosconfig | default('') }}"
rolling_upgrade_talosconfig_content: "{{ talosconfig_content | default('') }}"
rolling_upgrade_context: "{{ talos_context | default('') }}"
rolling_upgrade_endpoints: "{{ talos_endpoints | default([]) }}"
rolling_upgrade_kubeconfig: "{{ kubeconfig | default('') }}"
rolling_upgrade_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
rolling_upgrade_kube_context: "{{ kube_context | default('') }}"
rolling_upgrade_connect_timeout: 1m
rolling_upgrade_version: "{{ talos_version | default('') }}"
rolling_upgrade_image: "{{ installer_image | default('') }}"
rolling_upgrade_images: {}
rolling_upgrade_schematic: ""
rolling_upgrade_factory: ""
rolling_upgrade_via: []
rolling_upgrade_stage: ""
rolling_upgrade_update_install_image: false
rolling_upgrade_rollback: false
rolling_upgrade_reboot_mode: default
rolling_upgrade_nodes: "{{ talos_nodes | default([]) }}"
rolling_upgrade_selector: ""
rolling_upgrade_skip: []
rolling_upgrade_skip_selector: ""
rolling_upgrade_batch_size: 1
rolling_upgrade_canary: true
rolling_upgrade_drain: true
rolling_upgrade_delete_options: {}
rolling_upgrade_keep_available: true
rolling_upgrade_wait_for_replacements: true
rolling_upgrade_surge: false
rolling_upgrade_rules: []
rolling_upgrade_accept: []
rolling_upgrade_refuse: []
rolling_upgrade_gates: []
rolling_upgrade_soak: 0
rolling_upgrade_confirm: false
rolling_upgrade_confirm_waves: false
rolling_upgrade_window: {}
rolling_upgrade_hooks: {}
rolling_upgrade_report: ""
rolling_upgrade_resume: true
rolling_upgrade_reboot_timeout: 20m
rolling_upgrade_health_timeout: 10m
rolling_upgrade_lock_duration: 2m
rolling_upgrade_lock_wait: 5m
rolling_upgrade_lock_token: ""
