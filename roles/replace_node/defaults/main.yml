---
replace_node_talosconfig: "{{ talosconfig | default('') }}"
replace_node_talosconfig_content: "{{ talosconfig_content | default('') }}"
replace_node_context: "{{ talos_context | default('') }}"
replace_node_endpoints: "{{ talos_endpoints | default([]) }}"
replace_node_kubeconfig: "{{ kubeconfig | default('') }}"
replace_node_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
replace_node_kube_context: "{{ kube_context | default('') }}"
replace_node_connect_timeout: 1m
replace_node_reason: ""
replace_node_details: {}
replace_node_terraform_dir: ""
replace_node_terraform_binary: tofu
replace_node_terraform_replace: []
replace_node_terraform_allow: []
replace_node_terraform_secrets: []
replace_node_terraform_keep: [name, vm_id, vmid, node_name, target_node]
replace_node_terraform_args: []
replace_node_tasks: ""
replace_node_config: ""
replace_node_config_content: ""
replace_node_config_patches: []
replace_node_cert_fingerprints: []
replace_node_snapshot_dest: ~/.talos/backups
replace_node_report: ~/.talos/reports/
replace_node_start_over: false
replace_node_min_age: 1h
replace_node_boot_wait: 5m
replace_node_join_timeout: 20m
replace_node_workload_wait: 5m
replace_node_member_id: ""
replace_node_wipe: state_and_ephemeral
replace_node_user_disks: []
replace_node_reboot: false
replace_node_delete_options: {}
replace_node_keep_available: true
replace_node_wait_for_replacements: true
replace_node_surge: false
replace_node_rules: []
replace_node_lock_duration: 2m
replace_node_lock_wait: 5m
replace_node_gates: []
replace_node_health_timeout: 10m
replace_node_accept: []
replace_node_refuse: []
