---
__rolling_config_access:
  talosconfig: "{{ rolling_config_talosconfig }}"
  talosconfig_content: "{{ rolling_config_talosconfig_content }}"
  talos_context: "{{ rolling_config_context }}"
  endpoints: "{{ rolling_config_endpoints }}"
  kubeconfig: "{{ rolling_config_kubeconfig }}"
  kubeconfig_content: "{{ rolling_config_kubeconfig_content }}"
  kube_context: "{{ rolling_config_kube_context }}"
  connect_timeout: "{{ rolling_config_connect_timeout }}"

__rolling_config_applying:
  mode: "{{ rolling_config_mode }}"
  safety_net: "{{ rolling_config_safety_net }}"
  try_timeout: "{{ rolling_config_try_timeout }}"
  settle_time: "{{ rolling_config_settle_time }}"
  track_drift: "{{ rolling_config_track_drift }}"
  drain: "{{ rolling_config_drain }}"
  delete_options: "{{ rolling_config_delete_options }}"
  keep_available: "{{ rolling_config_keep_available }}"
  wait_for_replacements: "{{ rolling_config_wait_for_replacements }}"
  surge: "{{ rolling_config_surge }}"
  rules: "{{ rolling_config_rules }}"
  reboot_timeout: "{{ rolling_config_reboot_timeout }}"
  lock_duration: "{{ rolling_config_lock_duration }}"
  accept: "{{ rolling_config_accept }}"
  refuse: "{{ rolling_config_refuse }}"

__rolling_config_gating:
  gates: "{{ rolling_config_gates }}"
  timeout: "{{ rolling_config_health_timeout }}"
  lock_duration: "{{ rolling_config_lock_duration }}"
  accept: "{{ rolling_config_accept }}"
  refuse: "{{ rolling_config_refuse }}"

__rolling_config_listed: "{{ rolling_config_nodes | split(',') | map('trim') | list if rolling_config_nodes is string else rolling_config_nodes }}"
__rolling_config_given: >-
  {{
    __rolling_config_listed | reject('mapping') | list
    + __rolling_config_listed | select('mapping') | selectattr('ip', 'defined') | map(attribute='ip') | list
    + __rolling_config_listed | select('mapping') | rejectattr('ip', 'defined') | map(attribute='name') | list
  }}

# The next two describe the node in __rolling_config_node. Loops name only nodes, since Ansible prints their items.
__rolling_config_base: >-
  {{
    rolling_config_node_configs[__rolling_config_node.name] | default(rolling_config_node_configs[__rolling_config_node.address])
    | default(rolling_config_controlplane if __rolling_config_node.role == 'controlplane' else rolling_config_worker)
  }}
__rolling_config_patches: >-
  {{
    [
      rolling_config_patches,
      rolling_config_controlplane_patches if __rolling_config_node.role == 'controlplane' else rolling_config_worker_patches,
      rolling_config_node_patches[__rolling_config_node.name] | default([]),
      rolling_config_node_patches[__rolling_config_node.address] | default([]),
    ] | flatten(levels=1)
  }}

__rolling_config_known: "{{ __rolling_config_cluster.nodes | map(attribute='name') | list + __rolling_config_cluster.nodes | map(attribute='address') | list }}"
__rolling_config_pending: "{{ __rolling_config_checked.results | selectattr('changed') | map(attribute='__rolling_config_node') }}"
__rolling_config_canaries: >-
  {{
    __rolling_config_pending | selectattr('name', 'eq', rolling_config_canary_node) | list
    + __rolling_config_pending | selectattr('address', 'eq', rolling_config_canary_node) | list
    + __rolling_config_pending | selectattr('role', 'eq', 'worker') | list
  }}
# A node that the interrupted run had drained goes first, since a gate may not pass until it is back.
__rolling_config_unfinished: >-
  {{ __rolling_config_pending | selectattr('cordon_owner', 'eq', 'talos_maintenance') | list if __rolling_config_lock.resumed else [] }}
__rolling_config_first: "{{ (__rolling_config_unfinished[:1] + __rolling_config_canaries[:1]) | unique }}"
__rolling_config_order: "{{ __rolling_config_first + __rolling_config_pending | reject('in', __rolling_config_first) | list }}"
