---
maintenance_check_talosconfig: "{{ talosconfig | default('') }}"
maintenance_check_talosconfig_content: "{{ talosconfig_content | default('') }}"
maintenance_check_context: "{{ talos_context | default('') }}"
maintenance_check_endpoints: "{{ talos_endpoints | default([]) }}"
maintenance_check_kubeconfig: "{{ kubeconfig | default('') }}"
maintenance_check_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
maintenance_check_kube_context: "{{ kube_context | default('') }}"
maintenance_check_connect_timeout: 10s
maintenance_check_talos: true
maintenance_check_purpose: reboot
maintenance_check_delete_options: {}
maintenance_check_keep_available: true
maintenance_check_surge: false
maintenance_check_rules: []
maintenance_check_accept: []
maintenance_check_refuse: []
maintenance_check_gates: []
maintenance_check_health_timeout: 20s
maintenance_check_report: maintenance-check
