---
remove_node_talosconfig: "{{ talosconfig | default('') }}"
remove_node_talosconfig_content: "{{ talosconfig_content | default('') }}"
remove_node_context: "{{ talos_context | default('') }}"
remove_node_endpoints: "{{ talos_endpoints | default([]) }}"
remove_node_kubeconfig: "{{ kubeconfig | default('') }}"
remove_node_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
remove_node_kube_context: "{{ kube_context | default('') }}"
remove_node_connect_timeout: 1m
remove_node_snapshot_dest: ~/.talos/backups
remove_node_member_id: ""
remove_node_wipe: state_and_ephemeral
remove_node_user_disks: []
remove_node_reboot: false
remove_node_delete_options: {}
remove_node_keep_available: true
remove_node_wait_for_replacements: true
remove_node_surge: false
remove_node_rules: []
remove_node_lock_duration: 2m
remove_node_lock_wait: 5m
remove_node_gates: []
remove_node_health_timeout: 10m
remove_node_accept: []
remove_node_refuse: []
