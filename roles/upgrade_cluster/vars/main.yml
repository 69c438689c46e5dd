---
__upgrade_cluster_access:
  talosconfig: "{{ upgrade_cluster_talosconfig }}"
  talosconfig_content: "{{ upgrade_cluster_talosconfig_content }}"
  talos_context: "{{ upgrade_cluster_context }}"
  endpoints: "{{ upgrade_cluster_endpoints }}"
  kubeconfig: "{{ upgrade_cluster_kubeconfig }}"
  kubeconfig_content: "{{ upgrade_cluster_kubeconfig_content }}"
  kube_context: "{{ upgrade_cluster_kube_context }}"
  connect_timeout: "{{ upgrade_cluster_connect_timeout }}"
