---
__maintenance_check_access:
  talosconfig: "{{ maintenance_check_talosconfig }}"
  talosconfig_content: "{{ maintenance_check_talosconfig_content }}"
  talos_context: "{{ maintenance_check_context }}"
  endpoints: "{{ maintenance_check_endpoints }}"
  kubeconfig: "{{ maintenance_check_kubeconfig }}"
  kubeconfig_content: "{{ maintenance_check_kubeconfig_content }}"
  kube_context: "{{ maintenance_check_kube_context }}"
  connect_timeout: "{{ maintenance_check_connect_timeout }}"

# The rolling roles delete emptyDir data unless told otherwise, and this is a forecast of them.
__maintenance_check_delete_options: "{{ {'delete_emptydir_data': true} | combine(maintenance_check_delete_options) }}"

__maintenance_check_cluster: "{{ inventory_hostname if talos_clusters is defined else '' }}"
__maintenance_check_report: >-
  {{ [maintenance_check_report, __maintenance_check_cluster] | select | join('-') if maintenance_check_report else '' }}
