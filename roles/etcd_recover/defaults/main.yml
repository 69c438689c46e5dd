---
etcd_recover_talosconfig: "{{ talosconfig | default('') }}"
etcd_recover_talosconfig_content: "{{ talosconfig_content | default('') }}"
etcd_recover_context: "{{ talos_context | default('') }}"
etcd_recover_endpoints: "{{ talos_endpoints | default([]) }}"
etcd_recover_kubeconfig: "{{ kubeconfig | default('') }}"
etcd_recover_kubeconfig_content: "{{ kubeconfig_content | default('') }}"
etcd_recover_kube_context: "{{ kube_context | default('') }}"
etcd_recover_connect_timeout: 1m
etcd_recover_on: ""
etcd_recover_nodes: []
etcd_recover_salvage_dir: ""
etcd_recover_skip_hash_check: false
etcd_recover_timeout: 1h
etcd_recover_skip: []
etcd_recover_gates: []
etcd_recover_health_timeout: 10m
etcd_recover_accept: []
etcd_recover_refuse: []
