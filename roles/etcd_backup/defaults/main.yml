---
etcd_backup_talosconfig: "{{ talosconfig | default('') }}"
etcd_backup_talosconfig_content: "{{ talosconfig_content | default('') }}"
etcd_backup_context: "{{ talos_context | default('') }}"
etcd_backup_endpoints: "{{ talos_endpoints | default([]) }}"
etcd_backup_connect_timeout: 1m
etcd_backup_dest: ~/.talos/backups
etcd_backup_nodes: []
etcd_backup_keep: 14
etcd_backup_keep_for: 0
etcd_backup_max_age: 0
etcd_backup_timeout: 30m
etcd_backup_accept: []
etcd_backup_refuse: []
