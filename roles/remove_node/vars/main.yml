---
__remove_node_access:
  talosconfig: "{{ remove_node_talosconfig }}"
  talosconfig_content: "{{ remove_node_talosconfig_content }}"
  talos_context: "{{ remove_node_context }}"
  # The first task finds the control plane nodes that stay, so that no later one depends on a node that goes.
  endpoints: "{{ __remove_node_endpoints or remove_node_endpoints }}"
  kubeconfig: "{{ remove_node_kubeconfig }}"
  kubeconfig_content: "{{ remove_node_kubeconfig_content }}"
  kube_context: "{{ remove_node_kube_context }}"
  connect_timeout: "{{ remove_node_connect_timeout }}"

__remove_node_take_out:
  member_id: "{{ remove_node_member_id }}"
  wipe: "{{ remove_node_wipe }}"
  user_disks: "{{ remove_node_user_disks }}"
  reboot: "{{ remove_node_reboot }}"
  delete_options: "{{ remove_node_delete_options }}"
  keep_available: "{{ remove_node_keep_available }}"
  wait_for_replacements: "{{ remove_node_wait_for_replacements }}"
  surge: "{{ remove_node_surge }}"
  rules: "{{ remove_node_rules }}"
  lock_duration: "{{ remove_node_lock_duration }}"
  accept: "{{ remove_node_accept }}"
  refuse: "{{ remove_node_refuse }}"

__remove_node_names: "{{ __remove_node_plan.nodes | map(attribute='name') | list }}"

__remove_node_gating:
  gates: "{{ remove_node_gates }}"
  exclude: "{{ __remove_node_names }}"
  timeout: "{{ remove_node_health_timeout }}"
  # The members that are about to go need not be well.
  accept: "{{ [remove_node_accept] | flatten + __remove_node_names | map('regex_replace', '^', 'etcd_unhealthy:') | list }}"
  refuse: "{{ remove_node_refuse }}"
  lock_duration: "{{ remove_node_lock_duration }}"
