---
__etcd_backup_access:
  talosconfig: "{{ etcd_backup_talosconfig }}"
  talosconfig_content: "{{ etcd_backup_talosconfig_content }}"
  talos_context: "{{ etcd_backup_context }}"
  endpoints: "{{ etcd_backup_endpoints }}"
  connect_timeout: "{{ etcd_backup_connect_timeout }}"
