---
__etcd_recover_access:
  talosconfig: "{{ etcd_recover_talosconfig }}"
  talosconfig_content: "{{ etcd_recover_talosconfig_content }}"
  talos_context: "{{ etcd_recover_context }}"
  # The first task finds the control plane nodes that stay, so that no later one depends on a node that goes.
  endpoints: "{{ __etcd_recover_endpoints or etcd_recover_endpoints }}"
  kubeconfig: "{{ etcd_recover_kubeconfig }}"
  kubeconfig_content: "{{ etcd_recover_kubeconfig_content }}"
  kube_context: "{{ etcd_recover_kube_context }}"
  connect_timeout: "{{ etcd_recover_connect_timeout }}"
