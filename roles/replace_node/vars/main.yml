---
__replace_node_access:
  talosconfig: "{{ replace_node_talosconfig }}"
  talosconfig_content: "{{ replace_node_talosconfig_content }}"
  talos_context: "{{ replace_node_context }}"
  # The first task finds the control plane nodes that stay, so that no later one depends on a node that goes.
  endpoints: "{{ __replace_node_endpoints or replace_node_endpoints }}"
  kubeconfig: "{{ replace_node_kubeconfig }}"
  kubeconfig_content: "{{ replace_node_kubeconfig_content }}"
  kube_context: "{{ replace_node_kube_context }}"
  connect_timeout: "{{ replace_node_connect_timeout }}"

__replace_node_take_out:
  member_id: "{{ replace_node_member_id }}"
  wipe: "{{ replace_node_wipe }}"
  user_disks: "{{ replace_node_user_disks }}"
  reboot: "{{ replace_node_reboot }}"
  delete_options: "{{ replace_node_delete_options }}"
  keep_available: "{{ replace_node_keep_available }}"
  wait_for_replacements: "{{ replace_node_wait_for_replacements }}"
  surge: "{{ replace_node_surge }}"
  rules: "{{ replace_node_rules }}"
  lock_duration: "{{ replace_node_lock_duration }}"
  accept: "{{ replace_node_accept }}"
  refuse: "{{ replace_node_refuse }}"

__replace_node_steps:
  node: "{{ replace_node_name }}"
  start_over: "{{ replace_node_start_over }}"
  min_age: "{{ replace_node_min_age }}"
  boot_wait: "{{ replace_node_boot_wait }}"
  has_config: "{{ __replace_node_has_config }}"
  workload_wait: "{{ replace_node_workload_wait }}"

__replace_node_gating:
  gates: "{{ replace_node_gates }}"
  timeout: "{{ replace_node_health_timeout }}"
  accept: "{{ replace_node_accept }}"
  refuse: "{{ replace_node_refuse }}"
  lock_duration: "{{ replace_node_lock_duration }}"

__replace_node_has_config: "{{ replace_node_config | length > 0 or replace_node_config_content | length > 0 }}"

__replace_node_addresses: "{{ [replace_node_terraform_replace] | flatten | select | list }}"
__replace_node_terraform: ["{{ replace_node_terraform_binary }}", "-chdir={{ replace_node_terraform_dir | expanduser | realpath }}"]
__replace_node_temp: "{{ lookup('ansible.builtin.env', 'TMPDIR') or '/tmp' }}"
__replace_node_folder_prefix: "replace-node-{{ ((__replace_node_terraform + __replace_node_addresses) | join(' ') | hash('sha256'))[:12] }}-"
__replace_node_plan_file: "{{ __replace_node_folder.path }}/replace.tfplan"
