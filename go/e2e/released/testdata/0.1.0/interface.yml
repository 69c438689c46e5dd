# What release 0.1.0 promises. Never edit a line: README.md says how to add a release.
code admission_refused: {}
code already_unhealthy: {}
code baseline_format: {}
code binary_mismatch: {}
code binary_missing: {}
code checks_incomplete: {}
code cluster_mismatch: {}
code component_not_upgraded: {}
code config_drift: {}
code config_foreign: {}
code config_invalid: {}
code config_not_applied: {}
code config_not_validated: {}
code config_on_trial: {}
code config_reverted: {}
code config_staged: {}
code config_superseded: {}
code config_unknown_field: {}
code config_warning: {}
code config_wrong_role: {}
code cordon_format: {}
code cordon_lost: {}
code credentials: {}
code custom_image: {}
code daemonset_not_ready: {}
code daemonset_pod: {}
code dead_node: {}
code deprecated_api: {}
code digest_dropped: {}
code dns_not_ready: {}
code downgrade: {}
code downtime: {}
code drain_failed: {}
code drift_not_checked: {}
code duplicate_identity: {}
code emptydir_data: {}
code endpoint_removed: {}
code error: {}
code etcd_alarm: {}
code etcd_learner: {}
code etcd_unhealthy: {}
code extensions_lost: {}
code fingerprint_mismatch: {}
code forecast_narrowed: {}
code foreign_cordon: {}
code gate_already_failing: {}
code gate_available: {}
code gate_failed: {}
code gate_stale: {}
code hostpath_data: {}
code image_unavailable: {}
code image_unversioned: {}
code init_node: {}
code interrupted: {}
code invalid_argument: {}
code job_fails: {}
code kubeconfig_conflict: {}
code kubernetes_incompatible: {}
code kubernetes_unavailable: {}
code kubernetes_unpinned: {}
code last_member: {}
code leftover_cordon: {}
code lock_lost: {}
code lock_unavailable: {}
code locked: {}
code long_grace_period: {}
code maintenance_mode: {}
code manifest_foreign: {}
code manifest_ignored: {}
code manifest_left_alone: {}
code manifest_orphaned: {}
code manifest_rejected: {}
code member_alive: {}
code member_ambiguous: {}
code member_unconfirmed: {}
code never_completes: {}
code no_eligible_node: {}
code no_node_to_recover: {}
code no_quorum_margin: {}
code node_absent: {}
code node_alive: {}
code node_busy: {}
code node_cordoned: {}
code node_not_back: {}
code node_not_ready: {}
code node_refused: {}
code node_state_unknown: {}
code node_unverified: {}
code not_confirmed: {}
code not_on_from_version: {}
code not_started: {}
code not_wiped: {}
code other_node_down: {}
code patch_not_repeatable: {}
code patch_value_ignored: {}
code pdb_deadlock: {}
code pdb_never_allows: {}
code pdb_operator: {}
code pdb_overlap: {}
code pdb_stale: {}
code pdb_waiting: {}
code placement_unknown: {}
code plan_changes_identity: {}
code plan_only_creates: {}
code plan_out_of_scope: {}
code platform_mismatch: {}
code pod_skipped: {}
code quorum_at_risk: {}
code quorum_exists: {}
code quorum_lost: {}
code reboot_inferred: {}
code reboot_required: {}
code recently_replaced: {}
code record_unreadable: {}
code recovery_failed: {}
code recreation_cut_off: {}
code removed_api: {}
code removed_flag: {}
code reset_failed: {}
code restore_unverified: {}
code resumed: {}
code returns_to_node: {}
code rollout_not_awaited: {}
code salvage_failed: {}
code schematic_changed: {}
code secret_file: {}
code secrets_not_in_state: {}
code secure_boot_mismatch: {}
code single_control_plane: {}
code snapshot_damaged: {}
code snapshot_foreign: {}
code snapshot_not_written: {}
code snapshot_outdated: {}
code snapshot_unidentified: {}
code staged_config_lost: {}
code static_pod_not_ready: {}
code step_out_of_order: {}
code surge_refused: {}
code talos_not_ready: {}
code timeout: {}
code unexpected_identity: {}
code unfinished_operation: {}
code unknown_version: {}
code unmanaged_pod: {}
code unreachable: {}
code unsupported_path: {}
code upgrade_staged: {}
code version_mismatch: {}
code version_skew: {}
code volume_pinned: {}
code wipes_ephemeral: {}
code workload_not_back: {}
fact etcd_backup_result: {}
fact etcd_recover_result: {}
fact remove_node_result: {}
fact replace_node_result: {}
fact replace_node_target: {}
fact roll_failed: {}
fact roll_wave: {}
inventory option connect_timeout: {type: raw}
inventory option context: {type: str, aliases: [talos_context]}
inventory option endpoints: {type: list, elements: str}
inventory option host_prefix: {type: str, default: ''}
inventory option kube_context: {type: str}
inventory option kubeconfig: {type: str}
inventory option nodes: {type: list, elements: str, aliases: [node]}
inventory option plugin: {type: str, required: true, choices: [daytwo.talos.talos]}
inventory option talosconfig: {type: str}
inventory option timeout: {type: raw}
module k8s_drain_forecast: {}
module k8s_drain_forecast group k8s: {}
module k8s_drain_forecast option accept: {type: list, elements: str}
module k8s_drain_forecast option api_key: {type: str}
module k8s_drain_forecast option ca_cert: {type: path, aliases: [ssl_ca_cert]}
module k8s_drain_forecast option check_admission: {type: bool, default: true}
module k8s_drain_forecast option client_cert: {type: path, aliases: [cert_file]}
module k8s_drain_forecast option client_key: {type: path, aliases: [key_file]}
module k8s_drain_forecast option connect_timeout: {type: str}
module k8s_drain_forecast option context: {type: str, aliases: [kube_context]}
module k8s_drain_forecast option delete_options: {type: dict}
module k8s_drain_forecast option delete_options.delete_emptydir_data: {type: bool}
module k8s_drain_forecast option delete_options.disable_eviction: {type: bool, default: false}
module k8s_drain_forecast option delete_options.force: {type: bool, default: false}
module k8s_drain_forecast option delete_options.ignore_daemonsets: {type: bool}
module k8s_drain_forecast option delete_options.terminate_grace_period: {type: int}
module k8s_drain_forecast option delete_options.wait_sleep: {type: int}
module k8s_drain_forecast option delete_options.wait_timeout: {type: str}
module k8s_drain_forecast option endpoints: {type: list, elements: str}
module k8s_drain_forecast option host: {type: str}
module k8s_drain_forecast option impersonate_groups: {type: list, elements: str}
module k8s_drain_forecast option impersonate_user: {type: str}
module k8s_drain_forecast option keep_available: {type: bool, default: true}
module k8s_drain_forecast option kubeconfig: {type: raw}
module k8s_drain_forecast option kubeconfig_content: {type: str}
module k8s_drain_forecast option nodes: {type: list, elements: str, aliases: [node, name]}
module k8s_drain_forecast option owner: {type: str, default: k8s_safe_drain}
module k8s_drain_forecast option password: {type: str}
module k8s_drain_forecast option persist_config: {type: bool}
module k8s_drain_forecast option pod_selectors: {type: list, elements: str, aliases: [label_selectors]}
module k8s_drain_forecast option proxy: {type: str}
module k8s_drain_forecast option purpose: {type: str, default: reboot, choices: [reboot, removal]}
module k8s_drain_forecast option refuse: {type: list, elements: str}
module k8s_drain_forecast option rules: {type: list, elements: dict}
module k8s_drain_forecast option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module k8s_drain_forecast option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module k8s_drain_forecast option rules.order: {type: int, default: 0}
module k8s_drain_forecast option rules.selector: {type: str}
module k8s_drain_forecast option surge: {type: bool, default: false}
module k8s_drain_forecast option talos_context: {type: str}
module k8s_drain_forecast option talosconfig: {type: path}
module k8s_drain_forecast option talosconfig_content: {type: str}
module k8s_drain_forecast option timeout: {type: str, default: 5m}
module k8s_drain_forecast option username: {type: str}
module k8s_drain_forecast option validate_certs: {type: bool, aliases: [verify_ssl]}
module k8s_drain_forecast option wait_for_replacements: {type: bool, default: true}
module k8s_drain_forecast result changed: {type: bool}
module k8s_drain_forecast result drainable: {type: bool}
module k8s_drain_forecast result findings: {type: list, elements: dict}
module k8s_drain_forecast result findings.code: {type: str}
module k8s_drain_forecast result findings.message: {type: str}
module k8s_drain_forecast result findings.node: {type: str}
module k8s_drain_forecast result findings.object: {type: str}
module k8s_drain_forecast result findings.remedy: {type: str}
module k8s_drain_forecast result findings.severity: {type: str}
module k8s_drain_forecast result msg: {type: str}
module k8s_drain_forecast result nodes: {type: list, elements: dict}
module k8s_drain_forecast result nodes.capacity: {type: dict}
module k8s_drain_forecast result nodes.capacity.cpu: {type: int}
module k8s_drain_forecast result nodes.capacity.cpu_requested: {type: int}
module k8s_drain_forecast result nodes.capacity.memory: {type: int}
module k8s_drain_forecast result nodes.capacity.memory_requested: {type: int}
module k8s_drain_forecast result nodes.capacity.pods: {type: int}
module k8s_drain_forecast result nodes.capacity.pods_running: {type: int}
module k8s_drain_forecast result nodes.cordon: {type: str}
module k8s_drain_forecast result nodes.cordon_owner: {type: str}
module k8s_drain_forecast result nodes.drainable: {type: bool}
module k8s_drain_forecast result nodes.findings: {type: list, elements: dict}
module k8s_drain_forecast result nodes.findings.code: {type: str}
module k8s_drain_forecast result nodes.findings.message: {type: str}
module k8s_drain_forecast result nodes.findings.node: {type: str}
module k8s_drain_forecast result nodes.findings.object: {type: str}
module k8s_drain_forecast result nodes.findings.remedy: {type: str}
module k8s_drain_forecast result nodes.findings.severity: {type: str}
module k8s_drain_forecast result nodes.kubernetes_version: {type: str}
module k8s_drain_forecast result nodes.name: {type: str}
module k8s_drain_forecast result nodes.pods: {type: list, elements: dict}
module k8s_drain_forecast result nodes.pods.destination: {type: str}
module k8s_drain_forecast result nodes.pods.kind: {type: str}
module k8s_drain_forecast result nodes.pods.name: {type: str}
module k8s_drain_forecast result nodes.pods.namespace: {type: str}
module k8s_drain_forecast result nodes.pods.node: {type: str}
module k8s_drain_forecast result nodes.pods.outcome: {type: str}
module k8s_drain_forecast result nodes.pods.workload: {type: str}
module k8s_drain_forecast result nodes.ready: {type: bool}
module k8s_drain_forecast result reason: {type: str}
module k8s_drain_forecast result steps: {type: list, elements: dict}
module k8s_drain_forecast result steps.action: {type: str}
module k8s_drain_forecast result steps.node: {type: str}
module k8s_drain_forecast result steps.seconds: {type: float}
module k8s_drain_forecast result steps.started: {type: str}
module k8s_maintenance_lock: {}
module k8s_maintenance_lock group k8s: {}
module k8s_maintenance_lock option accept: {type: list, elements: str}
module k8s_maintenance_lock option api_key: {type: str}
module k8s_maintenance_lock option ca_cert: {type: path, aliases: [ssl_ca_cert]}
module k8s_maintenance_lock option client_cert: {type: path, aliases: [cert_file]}
module k8s_maintenance_lock option client_key: {type: path, aliases: [key_file]}
module k8s_maintenance_lock option connect_timeout: {type: str}
module k8s_maintenance_lock option context: {type: str, aliases: [kube_context]}
module k8s_maintenance_lock option endpoints: {type: list, elements: str}
module k8s_maintenance_lock option host: {type: str}
module k8s_maintenance_lock option impersonate_groups: {type: list, elements: str}
module k8s_maintenance_lock option impersonate_user: {type: str}
module k8s_maintenance_lock option kubeconfig: {type: raw}
module k8s_maintenance_lock option kubeconfig_content: {type: str}
module k8s_maintenance_lock option lock_duration: {type: str, default: 2m}
module k8s_maintenance_lock option lock_token: {type: str}
module k8s_maintenance_lock option lock_wait: {type: str}
module k8s_maintenance_lock option notes: {type: dict}
module k8s_maintenance_lock option operation: {type: str}
module k8s_maintenance_lock option outcome: {type: str, choices: [finished, paused, failed]}
module k8s_maintenance_lock option password: {type: str}
module k8s_maintenance_lock option persist_config: {type: bool}
module k8s_maintenance_lock option proxy: {type: str}
module k8s_maintenance_lock option refuse: {type: list, elements: str}
module k8s_maintenance_lock option resume: {type: bool, default: true}
module k8s_maintenance_lock option state: {type: str, default: present, choices: [present, absent]}
module k8s_maintenance_lock option talos_context: {type: str}
module k8s_maintenance_lock option talosconfig: {type: path}
module k8s_maintenance_lock option talosconfig_content: {type: str}
module k8s_maintenance_lock option target: {type: str}
module k8s_maintenance_lock option timeout: {type: str, default: 5m}
module k8s_maintenance_lock option username: {type: str}
module k8s_maintenance_lock option validate_certs: {type: bool, aliases: [verify_ssl]}
module k8s_maintenance_lock result changed: {type: bool}
module k8s_maintenance_lock result done: {type: list, elements: str}
module k8s_maintenance_lock result findings: {type: list, elements: dict}
module k8s_maintenance_lock result findings.code: {type: str}
module k8s_maintenance_lock result findings.message: {type: str}
module k8s_maintenance_lock result findings.node: {type: str}
module k8s_maintenance_lock result findings.object: {type: str}
module k8s_maintenance_lock result findings.remedy: {type: str}
module k8s_maintenance_lock result findings.severity: {type: str}
module k8s_maintenance_lock result holder: {type: dict}
module k8s_maintenance_lock result holder.expires: {type: str}
module k8s_maintenance_lock result holder.name: {type: str}
module k8s_maintenance_lock result holder.since: {type: str}
module k8s_maintenance_lock result lock_token: {type: str}
module k8s_maintenance_lock result msg: {type: str}
module k8s_maintenance_lock result notes: {type: dict}
module k8s_maintenance_lock result reason: {type: str}
module k8s_maintenance_lock result resumed: {type: bool}
module k8s_maintenance_lock result steps: {type: list, elements: dict}
module k8s_maintenance_lock result steps.action: {type: str}
module k8s_maintenance_lock result steps.node: {type: str}
module k8s_maintenance_lock result steps.seconds: {type: float}
module k8s_maintenance_lock result steps.started: {type: str}
module k8s_node: {}
module k8s_node group k8s: {}
module k8s_node option accept: {type: list, elements: str}
module k8s_node option api_key: {type: str}
module k8s_node option boot_id: {type: str}
module k8s_node option ca_cert: {type: path, aliases: [ssl_ca_cert]}
module k8s_node option client_cert: {type: path, aliases: [cert_file]}
module k8s_node option client_key: {type: path, aliases: [key_file]}
module k8s_node option connect_timeout: {type: str}
module k8s_node option context: {type: str, aliases: [kube_context]}
module k8s_node option endpoints: {type: list, elements: str}
module k8s_node option host: {type: str}
module k8s_node option impersonate_groups: {type: list, elements: str}
module k8s_node option impersonate_user: {type: str}
module k8s_node option kubeconfig: {type: raw}
module k8s_node option kubeconfig_content: {type: str}
module k8s_node option kubernetes_version: {type: str}
module k8s_node option name: {type: str, required: true, aliases: [node, nodes]}
module k8s_node option password: {type: str}
module k8s_node option persist_config: {type: bool}
module k8s_node option previous_boot_id: {type: str}
module k8s_node option proxy: {type: str}
module k8s_node option refuse: {type: list, elements: str}
module k8s_node option state: {type: str, default: ready, choices: [ready, absent]}
module k8s_node option talos_context: {type: str}
module k8s_node option talos_version: {type: str}
module k8s_node option talosconfig: {type: path}
module k8s_node option talosconfig_content: {type: str}
module k8s_node option timeout: {type: str, default: 10m}
module k8s_node option username: {type: str}
module k8s_node option validate_certs: {type: bool, aliases: [verify_ssl]}
module k8s_node result boot_id: {type: str}
module k8s_node result changed: {type: bool}
module k8s_node result findings: {type: list, elements: dict}
module k8s_node result findings.code: {type: str}
module k8s_node result findings.message: {type: str}
module k8s_node result findings.node: {type: str}
module k8s_node result findings.object: {type: str}
module k8s_node result findings.remedy: {type: str}
module k8s_node result findings.severity: {type: str}
module k8s_node result kubernetes_version: {type: str}
module k8s_node result msg: {type: str}
module k8s_node result name: {type: str}
module k8s_node result ready: {type: bool}
module k8s_node result reason: {type: str}
module k8s_node result steps: {type: list, elements: dict}
module k8s_node result steps.action: {type: str}
module k8s_node result steps.node: {type: str}
module k8s_node result steps.seconds: {type: float}
module k8s_node result steps.started: {type: str}
module k8s_safe_drain: {}
module k8s_safe_drain group k8s: {}
module k8s_safe_drain option accept: {type: list, elements: str}
module k8s_safe_drain option api_key: {type: str}
module k8s_safe_drain option ca_cert: {type: path, aliases: [ssl_ca_cert]}
module k8s_safe_drain option client_cert: {type: path, aliases: [cert_file]}
module k8s_safe_drain option client_key: {type: path, aliases: [key_file]}
module k8s_safe_drain option connect_timeout: {type: str}
module k8s_safe_drain option context: {type: str, aliases: [kube_context]}
module k8s_safe_drain option delete_options: {type: dict}
module k8s_safe_drain option delete_options.delete_emptydir_data: {type: bool}
module k8s_safe_drain option delete_options.disable_eviction: {type: bool, default: false}
module k8s_safe_drain option delete_options.force: {type: bool, default: false}
module k8s_safe_drain option delete_options.ignore_daemonsets: {type: bool}
module k8s_safe_drain option delete_options.terminate_grace_period: {type: int}
module k8s_safe_drain option delete_options.wait_sleep: {type: int}
module k8s_safe_drain option delete_options.wait_timeout: {type: str}
module k8s_safe_drain option endpoints: {type: list, elements: str}
module k8s_safe_drain option host: {type: str}
module k8s_safe_drain option impersonate_groups: {type: list, elements: str}
module k8s_safe_drain option impersonate_user: {type: str}
module k8s_safe_drain option keep_available: {type: bool, default: true}
module k8s_safe_drain option kubeconfig: {type: raw}
module k8s_safe_drain option kubeconfig_content: {type: str}
module k8s_safe_drain option name: {type: list, elements: str, required: true, aliases: [node, nodes]}
module k8s_safe_drain option owner: {type: str, default: k8s_safe_drain}
module k8s_safe_drain option password: {type: str}
module k8s_safe_drain option persist_config: {type: bool}
module k8s_safe_drain option pod_selectors: {type: list, elements: str, aliases: [label_selectors]}
module k8s_safe_drain option proxy: {type: str}
module k8s_safe_drain option purpose: {type: str, default: reboot, choices: [reboot, removal]}
module k8s_safe_drain option refuse: {type: list, elements: str}
module k8s_safe_drain option rules: {type: list, elements: dict}
module k8s_safe_drain option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module k8s_safe_drain option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module k8s_safe_drain option rules.order: {type: int, default: 0}
module k8s_safe_drain option rules.selector: {type: str}
module k8s_safe_drain option state: {type: str, default: drain, choices: [drain, cordon, uncordon]}
module k8s_safe_drain option surge: {type: bool, default: false}
module k8s_safe_drain option talos_context: {type: str}
module k8s_safe_drain option talosconfig: {type: path}
module k8s_safe_drain option talosconfig_content: {type: str}
module k8s_safe_drain option timeout: {type: str}
module k8s_safe_drain option username: {type: str}
module k8s_safe_drain option validate_certs: {type: bool, aliases: [verify_ssl]}
module k8s_safe_drain option wait_for_replacements: {type: bool, default: true}
module k8s_safe_drain result changed: {type: bool}
module k8s_safe_drain result cordoned: {type: list, elements: str}
module k8s_safe_drain result evicted: {type: list, elements: str}
module k8s_safe_drain result findings: {type: list, elements: dict}
module k8s_safe_drain result findings.code: {type: str}
module k8s_safe_drain result findings.message: {type: str}
module k8s_safe_drain result findings.node: {type: str}
module k8s_safe_drain result findings.object: {type: str}
module k8s_safe_drain result findings.remedy: {type: str}
module k8s_safe_drain result findings.severity: {type: str}
module k8s_safe_drain result msg: {type: str}
module k8s_safe_drain result pods: {type: list, elements: dict}
module k8s_safe_drain result pods.destination: {type: str}
module k8s_safe_drain result pods.kind: {type: str}
module k8s_safe_drain result pods.name: {type: str}
module k8s_safe_drain result pods.namespace: {type: str}
module k8s_safe_drain result pods.node: {type: str}
module k8s_safe_drain result pods.outcome: {type: str}
module k8s_safe_drain result pods.workload: {type: str}
module k8s_safe_drain result reason: {type: str}
module k8s_safe_drain result result: {type: str}
module k8s_safe_drain result steps: {type: list, elements: dict}
module k8s_safe_drain result steps.action: {type: str}
module k8s_safe_drain result steps.node: {type: str}
module k8s_safe_drain result steps.seconds: {type: float}
module k8s_safe_drain result steps.started: {type: str}
module k8s_safe_drain result uncordoned: {type: list, elements: str}
module maintenance_report: {}
module maintenance_report option cluster: {type: str}
module maintenance_report option dest: {type: path}
module maintenance_report option forecast: {type: dict, required: true}
module maintenance_report option health: {type: dict}
module maintenance_report option info: {type: dict}
module maintenance_report result blockers: {type: list, elements: dict}
module maintenance_report result blockers.code: {type: str}
module maintenance_report result blockers.message: {type: str}
module maintenance_report result blockers.node: {type: str}
module maintenance_report result blockers.object: {type: str}
module maintenance_report result blockers.remedy: {type: str}
module maintenance_report result blockers.severity: {type: str}
module maintenance_report result changed: {type: bool}
module maintenance_report result findings: {type: list, elements: dict}
module maintenance_report result findings.code: {type: str}
module maintenance_report result findings.message: {type: str}
module maintenance_report result findings.node: {type: str}
module maintenance_report result findings.object: {type: str}
module maintenance_report result findings.remedy: {type: str}
module maintenance_report result findings.severity: {type: str}
module maintenance_report result msg: {type: str}
module maintenance_report result ready: {type: bool}
module maintenance_report result reason: {type: str}
module maintenance_report result steps: {type: list, elements: dict}
module maintenance_report result steps.action: {type: str}
module maintenance_report result steps.node: {type: str}
module maintenance_report result steps.seconds: {type: float}
module maintenance_report result steps.started: {type: str}
module maintenance_report result table: {type: list, elements: str}
module maintenance_window: {}
module maintenance_window option days: {type: list, elements: str}
module maintenance_window option end: {type: str, required: true}
module maintenance_window option start: {type: str, required: true}
module maintenance_window option timezone: {type: str, default: UTC}
module maintenance_window result changed: {type: bool}
module maintenance_window result closes: {type: str}
module maintenance_window result findings: {type: list, elements: dict}
module maintenance_window result findings.code: {type: str}
module maintenance_window result findings.message: {type: str}
module maintenance_window result findings.node: {type: str}
module maintenance_window result findings.object: {type: str}
module maintenance_window result findings.remedy: {type: str}
module maintenance_window result findings.severity: {type: str}
module maintenance_window result msg: {type: str}
module maintenance_window result open: {type: bool}
module maintenance_window result opens: {type: str}
module maintenance_window result reason: {type: str}
module maintenance_window result steps: {type: list, elements: dict}
module maintenance_window result steps.action: {type: str}
module maintenance_window result steps.node: {type: str}
module maintenance_window result steps.seconds: {type: float}
module maintenance_window result steps.started: {type: str}
module roll_report: {}
module roll_report option cluster: {type: str}
module roll_report option dest: {type: path}
module roll_report option failure: {type: dict}
module roll_report option operation: {type: str, required: true}
module roll_report option plan: {type: dict}
module roll_report option started: {type: str, required: true}
module roll_report option task_results: {type: list, elements: raw}
module roll_report result changed: {type: bool}
module roll_report result findings: {type: list, elements: dict}
module roll_report result findings.code: {type: str}
module roll_report result findings.message: {type: str}
module roll_report result findings.node: {type: str}
module roll_report result findings.object: {type: str}
module roll_report result findings.remedy: {type: str}
module roll_report result findings.severity: {type: str}
module roll_report result msg: {type: str}
module roll_report result reason: {type: str}
module roll_report result stats: {type: dict}
module roll_report result stats.done: {type: list, elements: str}
module roll_report result stats.failed: {type: list, elements: str}
module roll_report result stats.outcome: {type: str}
module roll_report result stats.reason: {type: str}
module roll_report result stats.remaining: {type: list, elements: str}
module roll_report result stats.rolled_back: {type: list, elements: str}
module roll_report result stats.seconds: {type: int}
module roll_report result stats.unchanged: {type: list, elements: str}
module roll_report result stats.versions: {type: dict}
module roll_report result steps: {type: list, elements: dict}
module roll_report result steps.action: {type: str}
module roll_report result steps.node: {type: str}
module roll_report result steps.seconds: {type: float}
module roll_report result steps.started: {type: str}
module roll_report result table: {type: list, elements: str}
module talos_config: {}
module talos_config group talos: {}
module talos_config option accept: {type: list, elements: str}
module talos_config option backup_dir: {type: path}
module talos_config option cert_fingerprints: {type: list, elements: str, aliases: [cert_fingerprint]}
module talos_config option connect_timeout: {type: str}
module talos_config option content: {type: raw}
module talos_config option context: {type: str, aliases: [talos_context]}
module talos_config option delete_options: {type: dict}
module talos_config option delete_options.delete_emptydir_data: {type: bool}
module talos_config option delete_options.disable_eviction: {type: bool, default: false}
module talos_config option delete_options.force: {type: bool, default: false}
module talos_config option delete_options.ignore_daemonsets: {type: bool}
module talos_config option delete_options.terminate_grace_period: {type: int}
module talos_config option delete_options.wait_sleep: {type: int}
module talos_config option delete_options.wait_timeout: {type: str}
module talos_config option drain: {type: bool, default: true}
module talos_config option endpoints: {type: list, elements: str}
module talos_config option keep_available: {type: bool, default: true}
module talos_config option kube_context: {type: str}
module talos_config option kubeconfig: {type: path}
module talos_config option kubeconfig_content: {type: str}
module talos_config option lock_duration: {type: str, default: 2m}
module talos_config option lock_token: {type: str}
module talos_config option lock_wait: {type: str}
module talos_config option maintenance: {type: bool, aliases: [insecure]}
module talos_config option mode: {type: str, default: auto, choices: [auto, no_reboot, no-reboot, reboot, staged, try]}
module talos_config option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_config option owner: {type: str, default: talos_maintenance}
module talos_config option patches: {type: list, elements: raw, aliases: [patch]}
module talos_config option reboot_timeout: {type: str, default: 20m}
module talos_config option refuse: {type: list, elements: str}
module talos_config option rules: {type: list, elements: dict}
module talos_config option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_config option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_config option rules.order: {type: int, default: 0}
module talos_config option rules.selector: {type: str}
module talos_config option safety_net: {type: bool, default: true}
module talos_config option settle_time: {type: str, default: 10s}
module talos_config option src: {type: path}
module talos_config option surge: {type: bool, default: false}
module talos_config option talosconfig: {type: path}
module talos_config option talosconfig_content: {type: str}
module talos_config option timeout: {type: str, default: 1h}
module talos_config option track_drift: {type: bool, default: true}
module talos_config option try_timeout: {type: str, default: 90s}
module talos_config option uncordon: {type: bool, default: true}
module talos_config option wait_for_replacements: {type: bool, default: true}
module talos_config result changed: {type: bool}
module talos_config result findings: {type: list, elements: dict}
module talos_config result findings.code: {type: str}
module talos_config result findings.message: {type: str}
module talos_config result findings.node: {type: str}
module talos_config result findings.object: {type: str}
module talos_config result findings.remedy: {type: str}
module talos_config result findings.severity: {type: str}
module talos_config result msg: {type: str}
module talos_config result nodes: {type: list, elements: dict}
module talos_config result nodes.backup_file: {type: str}
module talos_config result nodes.changed: {type: bool}
module talos_config result nodes.changes: {type: list, elements: dict}
module talos_config result nodes.changes.action: {type: str}
module talos_config result nodes.changes.after: {type: str}
module talos_config result nodes.changes.before: {type: str}
module talos_config result nodes.changes.path: {type: str}
module talos_config result nodes.merge_back: {type: str}
module talos_config result nodes.mode: {type: str}
module talos_config result nodes.name: {type: str}
module talos_config result nodes.staged_backup_file: {type: str}
module talos_config result reason: {type: str}
module talos_config result steps: {type: list, elements: dict}
module talos_config result steps.action: {type: str}
module talos_config result steps.node: {type: str}
module talos_config result steps.seconds: {type: float}
module talos_config result steps.started: {type: str}
module talos_config_info: {}
module talos_config_info group talos: {}
module talos_config_info option accept: {type: list, elements: str}
module talos_config_info option connect_timeout: {type: str}
module talos_config_info option context: {type: str, aliases: [talos_context]}
module talos_config_info option dest: {type: path}
module talos_config_info option endpoints: {type: list, elements: str}
module talos_config_info option kube_context: {type: str}
module talos_config_info option kubeconfig: {type: path}
module talos_config_info option kubeconfig_content: {type: str}
module talos_config_info option nodes: {type: list, elements: str, aliases: [node]}
module talos_config_info option refuse: {type: list, elements: str}
module talos_config_info option show_secrets: {type: bool}
module talos_config_info option staged: {type: bool}
module talos_config_info option talosconfig: {type: path}
module talos_config_info option talosconfig_content: {type: str}
module talos_config_info option timeout: {type: str, default: 2m}
module talos_config_info result changed: {type: bool}
module talos_config_info result findings: {type: list, elements: dict}
module talos_config_info result findings.code: {type: str}
module talos_config_info result findings.message: {type: str}
module talos_config_info result findings.node: {type: str}
module talos_config_info result findings.object: {type: str}
module talos_config_info result findings.remedy: {type: str}
module talos_config_info result findings.severity: {type: str}
module talos_config_info result msg: {type: str}
module talos_config_info result nodes: {type: list, elements: dict}
module talos_config_info result nodes.config: {type: str}
module talos_config_info result nodes.dest: {type: str}
module talos_config_info result nodes.documents: {type: list, elements: str}
module talos_config_info result nodes.name: {type: str}
module talos_config_info result nodes.on_trial: {type: bool}
module talos_config_info result nodes.staged: {type: bool}
module talos_config_info result nodes.staged_changes: {type: list, elements: dict}
module talos_config_info result nodes.staged_changes.action: {type: str}
module talos_config_info result nodes.staged_changes.after: {type: str}
module talos_config_info result nodes.staged_changes.before: {type: str}
module talos_config_info result nodes.staged_changes.path: {type: str}
module talos_config_info result reason: {type: str}
module talos_config_info result steps: {type: list, elements: dict}
module talos_config_info result steps.action: {type: str}
module talos_config_info result steps.node: {type: str}
module talos_config_info result steps.seconds: {type: float}
module talos_config_info result steps.started: {type: str}
module talos_config_validate: {}
module talos_config_validate option accept: {type: list, elements: str}
module talos_config_validate option content: {type: raw}
module talos_config_validate option patches: {type: list, elements: raw, aliases: [patch]}
module talos_config_validate option platform: {type: str, default: metal, choices: [metal, cloud, container], aliases: [mode]}
module talos_config_validate option refuse: {type: list, elements: str}
module talos_config_validate option src: {type: path}
module talos_config_validate option talos_version: {type: str}
module talos_config_validate result changed: {type: bool}
module talos_config_validate result findings: {type: list, elements: dict}
module talos_config_validate result findings.code: {type: str}
module talos_config_validate result findings.message: {type: str}
module talos_config_validate result findings.node: {type: str}
module talos_config_validate result findings.object: {type: str}
module talos_config_validate result findings.remedy: {type: str}
module talos_config_validate result findings.severity: {type: str}
module talos_config_validate result msg: {type: str}
module talos_config_validate result not_validated: {type: list, elements: str}
module talos_config_validate result reason: {type: str}
module talos_config_validate result role: {type: str}
module talos_config_validate result steps: {type: list, elements: dict}
module talos_config_validate result steps.action: {type: str}
module talos_config_validate result steps.node: {type: str}
module talos_config_validate result steps.seconds: {type: float}
module talos_config_validate result steps.started: {type: str}
module talos_config_validate result validated: {type: list, elements: str}
module talos_etcd_defrag: {}
module talos_etcd_defrag group talos: {}
module talos_etcd_defrag option accept: {type: list, elements: str}
module talos_etcd_defrag option connect_timeout: {type: str}
module talos_etcd_defrag option context: {type: str, aliases: [talos_context]}
module talos_etcd_defrag option endpoints: {type: list, elements: str}
module talos_etcd_defrag option kube_context: {type: str}
module talos_etcd_defrag option kubeconfig: {type: path}
module talos_etcd_defrag option kubeconfig_content: {type: str}
module talos_etcd_defrag option lock_duration: {type: str, default: 2m}
module talos_etcd_defrag option lock_token: {type: str}
module talos_etcd_defrag option lock_wait: {type: str}
module talos_etcd_defrag option min_free_mb: {type: int, default: 16}
module talos_etcd_defrag option nodes: {type: list, elements: str, aliases: [node]}
module talos_etcd_defrag option refuse: {type: list, elements: str}
module talos_etcd_defrag option talosconfig: {type: path}
module talos_etcd_defrag option talosconfig_content: {type: str}
module talos_etcd_defrag option threshold: {type: int, default: 30}
module talos_etcd_defrag option timeout: {type: str, default: 1h}
module talos_etcd_defrag result changed: {type: bool}
module talos_etcd_defrag result disarmed: {type: list, elements: dict}
module talos_etcd_defrag result disarmed.alarm: {type: str}
module talos_etcd_defrag result disarmed.member: {type: str}
module talos_etcd_defrag result disarmed.member_id: {type: str}
module talos_etcd_defrag result findings: {type: list, elements: dict}
module talos_etcd_defrag result findings.code: {type: str}
module talos_etcd_defrag result findings.message: {type: str}
module talos_etcd_defrag result findings.node: {type: str}
module talos_etcd_defrag result findings.object: {type: str}
module talos_etcd_defrag result findings.remedy: {type: str}
module talos_etcd_defrag result findings.severity: {type: str}
module talos_etcd_defrag result members: {type: list, elements: dict}
module talos_etcd_defrag result members.id: {type: str}
module talos_etcd_defrag result members.node: {type: str}
module talos_etcd_defrag result members.size_after: {type: int}
module talos_etcd_defrag result members.size_before: {type: int}
module talos_etcd_defrag result msg: {type: str}
module talos_etcd_defrag result reason: {type: str}
module talos_etcd_defrag result steps: {type: list, elements: dict}
module talos_etcd_defrag result steps.action: {type: str}
module talos_etcd_defrag result steps.node: {type: str}
module talos_etcd_defrag result steps.seconds: {type: float}
module talos_etcd_defrag result steps.started: {type: str}
module talos_etcd_info: {}
module talos_etcd_info group talos: {}
module talos_etcd_info option accept: {type: list, elements: str}
module talos_etcd_info option connect_timeout: {type: str}
module talos_etcd_info option context: {type: str, aliases: [talos_context]}
module talos_etcd_info option endpoints: {type: list, elements: str}
module talos_etcd_info option kube_context: {type: str}
module talos_etcd_info option kubeconfig: {type: path}
module talos_etcd_info option kubeconfig_content: {type: str}
module talos_etcd_info option nodes: {type: list, elements: str, aliases: [node]}
module talos_etcd_info option refuse: {type: list, elements: str}
module talos_etcd_info option talosconfig: {type: path}
module talos_etcd_info option talosconfig_content: {type: str}
module talos_etcd_info option timeout: {type: str, default: 2m}
module talos_etcd_info result alarms: {type: list, elements: dict}
module talos_etcd_info result alarms.alarm: {type: str}
module talos_etcd_info result alarms.member: {type: str}
module talos_etcd_info result alarms.member_id: {type: str}
module talos_etcd_info result changed: {type: bool}
module talos_etcd_info result fault_tolerance: {type: int}
module talos_etcd_info result findings: {type: list, elements: dict}
module talos_etcd_info result findings.code: {type: str}
module talos_etcd_info result findings.message: {type: str}
module talos_etcd_info result findings.node: {type: str}
module talos_etcd_info result findings.object: {type: str}
module talos_etcd_info result findings.remedy: {type: str}
module talos_etcd_info result findings.severity: {type: str}
module talos_etcd_info result healthy: {type: bool}
module talos_etcd_info result leader: {type: str}
module talos_etcd_info result learners: {type: list, elements: str}
module talos_etcd_info result members: {type: list, elements: dict}
module talos_etcd_info result members.address: {type: str}
module talos_etcd_info result members.alive: {type: bool}
module talos_etcd_info result members.healthy: {type: bool}
module talos_etcd_info result members.id: {type: str}
module talos_etcd_info result members.lag: {type: int}
module talos_etcd_info result members.leader: {type: bool}
module talos_etcd_info result members.learner: {type: bool}
module talos_etcd_info result members.name: {type: str}
module talos_etcd_info result members.node: {type: str}
module talos_etcd_info result members.peer_urls: {type: list, elements: str}
module talos_etcd_info result members.problem: {type: str}
module talos_etcd_info result members.raft_index: {type: int}
module talos_etcd_info result members.size: {type: int}
module talos_etcd_info result members.size_in_use: {type: int}
module talos_etcd_info result members.version: {type: str}
module talos_etcd_info result msg: {type: str}
module talos_etcd_info result quorum: {type: bool}
module talos_etcd_info result reason: {type: str}
module talos_etcd_info result size: {type: int}
module talos_etcd_info result steps: {type: list, elements: dict}
module talos_etcd_info result steps.action: {type: str}
module talos_etcd_info result steps.node: {type: str}
module talos_etcd_info result steps.seconds: {type: float}
module talos_etcd_info result steps.started: {type: str}
module talos_etcd_info result voters: {type: int}
module talos_etcd_member: {}
module talos_etcd_member group talos: {}
module talos_etcd_member option accept: {type: list, elements: str}
module talos_etcd_member option connect_timeout: {type: str}
module talos_etcd_member option context: {type: str, aliases: [talos_context]}
module talos_etcd_member option endpoints: {type: list, elements: str}
module talos_etcd_member option id: {type: raw, aliases: [member_id]}
module talos_etcd_member option kube_context: {type: str}
module talos_etcd_member option kubeconfig: {type: path}
module talos_etcd_member option kubeconfig_content: {type: str}
module talos_etcd_member option lock_duration: {type: str, default: 2m}
module talos_etcd_member option lock_token: {type: str}
module talos_etcd_member option lock_wait: {type: str}
module talos_etcd_member option name: {type: str, aliases: [node]}
module talos_etcd_member option nodes: {type: list, elements: str, aliases: [node]}
module talos_etcd_member option refuse: {type: list, elements: str}
module talos_etcd_member option state: {type: str, default: present, choices: [present, absent]}
module talos_etcd_member option talosconfig: {type: path}
module talos_etcd_member option talosconfig_content: {type: str}
module talos_etcd_member option timeout: {type: str, default: 15m}
module talos_etcd_member result changed: {type: bool}
module talos_etcd_member result findings: {type: list, elements: dict}
module talos_etcd_member result findings.code: {type: str}
module talos_etcd_member result findings.message: {type: str}
module talos_etcd_member result findings.node: {type: str}
module talos_etcd_member result findings.object: {type: str}
module talos_etcd_member result findings.remedy: {type: str}
module talos_etcd_member result findings.severity: {type: str}
module talos_etcd_member result member: {type: dict}
module talos_etcd_member result member.address: {type: str}
module talos_etcd_member result member.alive: {type: bool}
module talos_etcd_member result member.healthy: {type: bool}
module talos_etcd_member result member.id: {type: str}
module talos_etcd_member result member.lag: {type: int}
module talos_etcd_member result member.leader: {type: bool}
module talos_etcd_member result member.learner: {type: bool}
module talos_etcd_member result member.name: {type: str}
module talos_etcd_member result member.node: {type: str}
module talos_etcd_member result member.peer_urls: {type: list, elements: str}
module talos_etcd_member result member.problem: {type: str}
module talos_etcd_member result member.raft_index: {type: int}
module talos_etcd_member result member.size: {type: int}
module talos_etcd_member result member.size_in_use: {type: int}
module talos_etcd_member result member.version: {type: str}
module talos_etcd_member result members_after: {type: list, elements: dict}
module talos_etcd_member result members_after.address: {type: str}
module talos_etcd_member result members_after.alive: {type: bool}
module talos_etcd_member result members_after.healthy: {type: bool}
module talos_etcd_member result members_after.id: {type: str}
module talos_etcd_member result members_after.lag: {type: int}
module talos_etcd_member result members_after.leader: {type: bool}
module talos_etcd_member result members_after.learner: {type: bool}
module talos_etcd_member result members_after.name: {type: str}
module talos_etcd_member result members_after.node: {type: str}
module talos_etcd_member result members_after.peer_urls: {type: list, elements: str}
module talos_etcd_member result members_after.problem: {type: str}
module talos_etcd_member result members_after.raft_index: {type: int}
module talos_etcd_member result members_after.size: {type: int}
module talos_etcd_member result members_after.size_in_use: {type: int}
module talos_etcd_member result members_after.version: {type: str}
module talos_etcd_member result members_before: {type: list, elements: dict}
module talos_etcd_member result members_before.address: {type: str}
module talos_etcd_member result members_before.alive: {type: bool}
module talos_etcd_member result members_before.healthy: {type: bool}
module talos_etcd_member result members_before.id: {type: str}
module talos_etcd_member result members_before.lag: {type: int}
module talos_etcd_member result members_before.leader: {type: bool}
module talos_etcd_member result members_before.learner: {type: bool}
module talos_etcd_member result members_before.name: {type: str}
module talos_etcd_member result members_before.node: {type: str}
module talos_etcd_member result members_before.peer_urls: {type: list, elements: str}
module talos_etcd_member result members_before.problem: {type: str}
module talos_etcd_member result members_before.raft_index: {type: int}
module talos_etcd_member result members_before.size: {type: int}
module talos_etcd_member result members_before.size_in_use: {type: int}
module talos_etcd_member result members_before.version: {type: str}
module talos_etcd_member result msg: {type: str}
module talos_etcd_member result reason: {type: str}
module talos_etcd_member result steps: {type: list, elements: dict}
module talos_etcd_member result steps.action: {type: str}
module talos_etcd_member result steps.node: {type: str}
module talos_etcd_member result steps.seconds: {type: float}
module talos_etcd_member result steps.started: {type: str}
module talos_etcd_recover: {}
module talos_etcd_recover group talos: {}
module talos_etcd_recover option accept: {type: list, elements: str}
module talos_etcd_recover option confirm: {type: str, required: true}
module talos_etcd_recover option connect_timeout: {type: str}
module talos_etcd_recover option context: {type: str, aliases: [talos_context]}
module talos_etcd_recover option endpoints: {type: list, elements: str}
module talos_etcd_recover option kube_context: {type: str}
module talos_etcd_recover option kubeconfig: {type: path}
module talos_etcd_recover option kubeconfig_content: {type: str}
module talos_etcd_recover option nodes: {type: list, elements: str, aliases: [node]}
module talos_etcd_recover option recover_on: {type: str}
module talos_etcd_recover option refuse: {type: list, elements: str}
module talos_etcd_recover option salvage_dir: {type: path}
module talos_etcd_recover option skip_hash_check: {type: bool, default: false}
module talos_etcd_recover option src: {type: path, required: true}
module talos_etcd_recover option talosconfig: {type: path}
module talos_etcd_recover option talosconfig_content: {type: str}
module talos_etcd_recover option timeout: {type: str, default: 1h}
module talos_etcd_recover result changed: {type: bool}
module talos_etcd_recover result cluster: {type: str}
module talos_etcd_recover result endpoints: {type: list, elements: str}
module talos_etcd_recover result findings: {type: list, elements: dict}
module talos_etcd_recover result findings.code: {type: str}
module talos_etcd_recover result findings.message: {type: str}
module talos_etcd_recover result findings.node: {type: str}
module talos_etcd_recover result findings.object: {type: str}
module talos_etcd_recover result findings.remedy: {type: str}
module talos_etcd_recover result findings.severity: {type: str}
module talos_etcd_recover result members: {type: list, elements: dict}
module talos_etcd_recover result members.address: {type: str}
module talos_etcd_recover result members.alive: {type: bool}
module talos_etcd_recover result members.healthy: {type: bool}
module talos_etcd_recover result members.id: {type: str}
module talos_etcd_recover result members.lag: {type: int}
module talos_etcd_recover result members.leader: {type: bool}
module talos_etcd_recover result members.learner: {type: bool}
module talos_etcd_recover result members.name: {type: str}
module talos_etcd_recover result members.node: {type: str}
module talos_etcd_recover result members.peer_urls: {type: list, elements: str}
module talos_etcd_recover result members.problem: {type: str}
module talos_etcd_recover result members.raft_index: {type: int}
module talos_etcd_recover result members.size: {type: int}
module talos_etcd_recover result members.size_in_use: {type: int}
module talos_etcd_recover result members.version: {type: str}
module talos_etcd_recover result missing: {type: list, elements: str}
module talos_etcd_recover result msg: {type: str}
module talos_etcd_recover result nodes: {type: list, elements: dict}
module talos_etcd_recover result nodes.address: {type: str}
module talos_etcd_recover result nodes.name: {type: str}
module talos_etcd_recover result nodes.state: {type: str}
module talos_etcd_recover result reason: {type: str}
module talos_etcd_recover result recovered_on: {type: str}
module talos_etcd_recover result revision: {type: int}
module talos_etcd_recover result salvaged: {type: list, elements: str}
module talos_etcd_recover result sha256: {type: str}
module talos_etcd_recover result steps: {type: list, elements: dict}
module talos_etcd_recover result steps.action: {type: str}
module talos_etcd_recover result steps.node: {type: str}
module talos_etcd_recover result steps.seconds: {type: float}
module talos_etcd_recover result steps.started: {type: str}
module talos_etcd_recover result wiped: {type: list, elements: str}
module talos_etcd_snapshot: {}
module talos_etcd_snapshot group talos: {}
module talos_etcd_snapshot option accept: {type: list, elements: str}
module talos_etcd_snapshot option connect_timeout: {type: str}
module talos_etcd_snapshot option context: {type: str, aliases: [talos_context]}
module talos_etcd_snapshot option dest: {type: path, required: true}
module talos_etcd_snapshot option endpoints: {type: list, elements: str}
module talos_etcd_snapshot option keep: {type: int}
module talos_etcd_snapshot option keep_for: {type: str}
module talos_etcd_snapshot option kube_context: {type: str}
module talos_etcd_snapshot option kubeconfig: {type: path}
module talos_etcd_snapshot option kubeconfig_content: {type: str}
module talos_etcd_snapshot option max_age: {type: str}
module talos_etcd_snapshot option nodes: {type: list, elements: str, aliases: [node]}
module talos_etcd_snapshot option refuse: {type: list, elements: str}
module talos_etcd_snapshot option talosconfig: {type: path}
module talos_etcd_snapshot option talosconfig_content: {type: str}
module talos_etcd_snapshot option timeout: {type: str, default: 30m}
module talos_etcd_snapshot result changed: {type: bool}
module talos_etcd_snapshot result deleted: {type: list, elements: str}
module talos_etcd_snapshot result dest: {type: str}
module talos_etcd_snapshot result findings: {type: list, elements: dict}
module talos_etcd_snapshot result findings.code: {type: str}
module talos_etcd_snapshot result findings.message: {type: str}
module talos_etcd_snapshot result findings.node: {type: str}
module talos_etcd_snapshot result findings.object: {type: str}
module talos_etcd_snapshot result findings.remedy: {type: str}
module talos_etcd_snapshot result findings.severity: {type: str}
module talos_etcd_snapshot result manifest: {type: str}
module talos_etcd_snapshot result msg: {type: str}
module talos_etcd_snapshot result reason: {type: str}
module talos_etcd_snapshot result snapshot: {type: dict}
module talos_etcd_snapshot result snapshot.cluster: {type: dict}
module talos_etcd_snapshot result snapshot.cluster.id: {type: str}
module talos_etcd_snapshot result snapshot.cluster.name: {type: str}
module talos_etcd_snapshot result snapshot.cluster.talos_ca: {type: str}
module talos_etcd_snapshot result snapshot.etcd_version: {type: str}
module talos_etcd_snapshot result snapshot.format: {type: int}
module talos_etcd_snapshot result snapshot.node: {type: str}
module talos_etcd_snapshot result snapshot.revision: {type: int}
module talos_etcd_snapshot result snapshot.sha256: {type: str}
module talos_etcd_snapshot result snapshot.size: {type: int}
module talos_etcd_snapshot result snapshot.time: {type: str}
module talos_etcd_snapshot result steps: {type: list, elements: dict}
module talos_etcd_snapshot result steps.action: {type: str}
module talos_etcd_snapshot result steps.node: {type: str}
module talos_etcd_snapshot result steps.seconds: {type: float}
module talos_etcd_snapshot result steps.started: {type: str}
module talos_health: {}
module talos_health group talos: {}
module talos_health option accept: {type: list, elements: str}
module talos_health option baseline: {type: str, default: none, choices: [none, record, compare]}
module talos_health option connect_timeout: {type: str}
module talos_health option context: {type: str, aliases: [talos_context]}
module talos_health option endpoints: {type: list, elements: str}
module talos_health option exclude: {type: list, elements: str, aliases: [skip]}
module talos_health option gates: {type: list, elements: dict}
module talos_health option gates.allow: {type: list, elements: str}
module talos_health option gates.allow_empty: {type: bool, default: false}
module talos_health option gates.api_version: {type: str}
module talos_health option gates.condition: {type: str}
module talos_health option gates.field_selector: {type: str}
module talos_health option gates.kind: {type: str}
module talos_health option gates.label_selector: {type: str}
module talos_health option gates.message: {type: str}
module talos_health option gates.name: {type: str, required: true}
module talos_health option gates.namespace: {type: str}
module talos_health option gates.object_name: {type: str}
module talos_health option gates.reading_time: {type: str}
module talos_health option kube_context: {type: str}
module talos_health option kubeconfig: {type: path}
module talos_health option kubeconfig_content: {type: str}
module talos_health option lock_duration: {type: str, default: 2m}
module talos_health option lock_token: {type: str}
module talos_health option nodes: {type: list, elements: str, aliases: [node]}
module talos_health option refuse: {type: list, elements: str}
module talos_health option since: {type: str}
module talos_health option soak: {type: str, default: '0'}
module talos_health option talosconfig: {type: path}
module talos_health option talosconfig_content: {type: str}
module talos_health option timeout: {type: str, default: 10m}
module talos_health option unfinished: {type: list, elements: str}
module talos_health result baseline: {type: list, elements: str}
module talos_health result changed: {type: bool}
module talos_health result cordoned: {type: list, elements: str}
module talos_health result diagnoses: {type: list, elements: dict}
module talos_health result diagnoses.address: {type: str}
module talos_health result diagnoses.errors: {type: list, elements: str}
module talos_health result diagnoses.events: {type: list, elements: dict}
module talos_health result diagnoses.events.kind: {type: str}
module talos_health result diagnoses.events.message: {type: str}
module talos_health result diagnoses.failing_services: {type: list, elements: dict}
module talos_health result diagnoses.failing_services.log: {type: list, elements: str}
module talos_health result diagnoses.failing_services.message: {type: str}
module talos_health result diagnoses.failing_services.name: {type: str}
module talos_health result diagnoses.failing_services.state: {type: str}
module talos_health result diagnoses.kernel_log: {type: list, elements: str}
module talos_health result diagnoses.reachable: {type: bool}
module talos_health result diagnoses.ready: {type: bool}
module talos_health result diagnoses.stage: {type: str}
module talos_health result diagnoses.unmet_conditions: {type: list, elements: str}
module talos_health result findings: {type: list, elements: dict}
module talos_health result findings.code: {type: str}
module talos_health result findings.message: {type: str}
module talos_health result findings.node: {type: str}
module talos_health result findings.object: {type: str}
module talos_health result findings.remedy: {type: str}
module talos_health result findings.severity: {type: str}
module talos_health result healthy: {type: bool}
module talos_health result msg: {type: str}
module talos_health result nodes: {type: list, elements: str}
module talos_health result reason: {type: str}
module talos_health result steps: {type: list, elements: dict}
module talos_health result steps.action: {type: str}
module talos_health result steps.node: {type: str}
module talos_health result steps.seconds: {type: float}
module talos_health result steps.started: {type: str}
module talos_image_pull: {}
module talos_image_pull group talos: {}
module talos_image_pull option accept: {type: list, elements: str}
module talos_image_pull option connect_timeout: {type: str}
module talos_image_pull option context: {type: str, aliases: [talos_context]}
module talos_image_pull option endpoints: {type: list, elements: str}
module talos_image_pull option images: {type: dict, required: true}
module talos_image_pull option kube_context: {type: str}
module talos_image_pull option kubeconfig: {type: path}
module talos_image_pull option kubeconfig_content: {type: str}
module talos_image_pull option lock_duration: {type: str, default: 2m}
module talos_image_pull option lock_token: {type: str}
module talos_image_pull option refuse: {type: list, elements: str}
module talos_image_pull option talosconfig: {type: path}
module talos_image_pull option talosconfig_content: {type: str}
module talos_image_pull option timeout: {type: str, default: 30m}
module talos_image_pull result changed: {type: bool}
module talos_image_pull result findings: {type: list, elements: dict}
module talos_image_pull result findings.code: {type: str}
module talos_image_pull result findings.message: {type: str}
module talos_image_pull result findings.node: {type: str}
module talos_image_pull result findings.object: {type: str}
module talos_image_pull result findings.remedy: {type: str}
module talos_image_pull result findings.severity: {type: str}
module talos_image_pull result msg: {type: str}
module talos_image_pull result reason: {type: str}
module talos_image_pull result steps: {type: list, elements: dict}
module talos_image_pull result steps.action: {type: str}
module talos_image_pull result steps.node: {type: str}
module talos_image_pull result steps.seconds: {type: float}
module talos_image_pull result steps.started: {type: str}
module talos_info: {}
module talos_info group talos: {}
module talos_info option accept: {type: list, elements: str}
module talos_info option connect_timeout: {type: str}
module talos_info option context: {type: str, aliases: [talos_context]}
module talos_info option endpoints: {type: list, elements: str}
module talos_info option kube_context: {type: str}
module talos_info option kubeconfig: {type: path}
module talos_info option kubeconfig_content: {type: str}
module talos_info option nodes: {type: list, elements: str, aliases: [node]}
module talos_info option refuse: {type: list, elements: str}
module talos_info option talosconfig: {type: path}
module talos_info option talosconfig_content: {type: str}
module talos_info option timeout: {type: str, default: 2m}
module talos_info result changed: {type: bool}
module talos_info result findings: {type: list, elements: dict}
module talos_info result findings.code: {type: str}
module talos_info result findings.message: {type: str}
module talos_info result findings.node: {type: str}
module talos_info result findings.object: {type: str}
module talos_info result findings.remedy: {type: str}
module talos_info result findings.severity: {type: str}
module talos_info result msg: {type: str}
module talos_info result nodes: {type: list, elements: dict}
module talos_info result nodes.address: {type: str}
module talos_info result nodes.arch: {type: str}
module talos_info result nodes.boot_id: {type: str}
module talos_info result nodes.cordon_owner: {type: str}
module talos_info result nodes.cordoned: {type: bool}
module talos_info result nodes.etcd_member: {type: str}
module talos_info result nodes.extensions: {type: list, elements: dict}
module talos_info result nodes.extensions.name: {type: str}
module talos_info result nodes.extensions.version: {type: str}
module talos_info result nodes.kubernetes_ready: {type: bool}
module talos_info result nodes.kubernetes_version: {type: str}
module talos_info result nodes.labels: {type: dict}
module talos_info result nodes.machine_id: {type: str}
module talos_info result nodes.member_id: {type: str}
module talos_info result nodes.name: {type: str}
module talos_info result nodes.platform: {type: str}
module talos_info result nodes.reachable: {type: bool}
module talos_info result nodes.ready: {type: bool}
module talos_info result nodes.role: {type: str}
module talos_info result nodes.schematic: {type: str}
module talos_info result nodes.secure_boot: {type: bool}
module talos_info result nodes.services: {type: list, elements: dict}
module talos_info result nodes.services.healthy: {type: bool}
module talos_info result nodes.services.name: {type: str}
module talos_info result nodes.services.running: {type: bool}
module talos_info result nodes.stage: {type: str}
module talos_info result nodes.unmet_conditions: {type: list, elements: str}
module talos_info result nodes.version: {type: str}
module talos_info result reason: {type: str}
module talos_info result steps: {type: list, elements: dict}
module talos_info result steps.action: {type: str}
module talos_info result steps.node: {type: str}
module talos_info result steps.seconds: {type: float}
module talos_info result steps.started: {type: str}
module talos_k8s_upgrade: {}
module talos_k8s_upgrade group talos: {}
module talos_k8s_upgrade option accept: {type: list, elements: str}
module talos_k8s_upgrade option batch_size: {type: str, default: '1'}
module talos_k8s_upgrade option component_timeout: {type: str, default: 5m}
module talos_k8s_upgrade option connect_timeout: {type: str}
module talos_k8s_upgrade option context: {type: str, aliases: [talos_context]}
module talos_k8s_upgrade option delete_options: {type: dict}
module talos_k8s_upgrade option delete_options.delete_emptydir_data: {type: bool}
module talos_k8s_upgrade option delete_options.disable_eviction: {type: bool, default: false}
module talos_k8s_upgrade option delete_options.force: {type: bool, default: false}
module talos_k8s_upgrade option delete_options.ignore_daemonsets: {type: bool}
module talos_k8s_upgrade option delete_options.terminate_grace_period: {type: int}
module talos_k8s_upgrade option delete_options.wait_sleep: {type: int}
module talos_k8s_upgrade option delete_options.wait_timeout: {type: str}
module talos_k8s_upgrade option drain: {type: bool, default: false}
module talos_k8s_upgrade option endpoints: {type: list, elements: str}
module talos_k8s_upgrade option gates: {type: list, elements: dict}
module talos_k8s_upgrade option gates.allow: {type: list, elements: str}
module talos_k8s_upgrade option gates.allow_empty: {type: bool, default: false}
module talos_k8s_upgrade option gates.api_version: {type: str}
module talos_k8s_upgrade option gates.condition: {type: str}
module talos_k8s_upgrade option gates.field_selector: {type: str}
module talos_k8s_upgrade option gates.kind: {type: str}
module talos_k8s_upgrade option gates.label_selector: {type: str}
module talos_k8s_upgrade option gates.message: {type: str}
module talos_k8s_upgrade option gates.name: {type: str, required: true}
module talos_k8s_upgrade option gates.namespace: {type: str}
module talos_k8s_upgrade option gates.object_name: {type: str}
module talos_k8s_upgrade option gates.reading_time: {type: str}
module talos_k8s_upgrade option health_timeout: {type: str, default: 10m}
module talos_k8s_upgrade option keep_available: {type: bool, default: true}
module talos_k8s_upgrade option kube_context: {type: str}
module talos_k8s_upgrade option kubeconfig: {type: path}
module talos_k8s_upgrade option kubeconfig_content: {type: str}
module talos_k8s_upgrade option lock_duration: {type: str, default: 2m}
module talos_k8s_upgrade option lock_token: {type: str}
module talos_k8s_upgrade option lock_wait: {type: str}
module talos_k8s_upgrade option manifests: {type: str, default: talos, choices: [talos, all, none]}
module talos_k8s_upgrade option owner: {type: str, default: talos_k8s_upgrade}
module talos_k8s_upgrade option pin: {type: bool, default: false}
module talos_k8s_upgrade option prune: {type: bool, default: false}
module talos_k8s_upgrade option refuse: {type: list, elements: str}
module talos_k8s_upgrade option rules: {type: list, elements: dict}
module talos_k8s_upgrade option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_k8s_upgrade option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_k8s_upgrade option rules.order: {type: int, default: 0}
module talos_k8s_upgrade option rules.selector: {type: str}
module talos_k8s_upgrade option skip: {type: list, elements: str}
module talos_k8s_upgrade option soak: {type: str, default: '0'}
module talos_k8s_upgrade option surge: {type: bool, default: false}
module talos_k8s_upgrade option take_over: {type: list, elements: str}
module talos_k8s_upgrade option talosconfig: {type: path}
module talos_k8s_upgrade option talosconfig_content: {type: str}
module talos_k8s_upgrade option timeout: {type: str, default: 8h}
module talos_k8s_upgrade option version: {type: str, required: true, aliases: [to]}
module talos_k8s_upgrade option via: {type: list, elements: str}
module talos_k8s_upgrade option wait_for_replacements: {type: bool, default: true}
module talos_k8s_upgrade result changed: {type: bool}
module talos_k8s_upgrade result findings: {type: list, elements: dict}
module talos_k8s_upgrade result findings.code: {type: str}
module talos_k8s_upgrade result findings.message: {type: str}
module talos_k8s_upgrade result findings.node: {type: str}
module talos_k8s_upgrade result findings.object: {type: str}
module talos_k8s_upgrade result findings.remedy: {type: str}
module talos_k8s_upgrade result findings.severity: {type: str}
module talos_k8s_upgrade result from: {type: str}
module talos_k8s_upgrade result from_version: {type: str}
module talos_k8s_upgrade result hops: {type: list, elements: dict}
module talos_k8s_upgrade result hops.moves: {type: list, elements: dict}
module talos_k8s_upgrade result hops.moves.component: {type: str}
module talos_k8s_upgrade result hops.moves.done: {type: bool}
module talos_k8s_upgrade result hops.moves.from: {type: str}
module talos_k8s_upgrade result hops.moves.image: {type: str}
module talos_k8s_upgrade result hops.moves.node: {type: str}
module talos_k8s_upgrade result hops.version: {type: str}
module talos_k8s_upgrade result manifests: {type: list, elements: dict}
module talos_k8s_upgrade result manifests.action: {type: str}
module talos_k8s_upgrade result manifests.manifest: {type: str}
module talos_k8s_upgrade result manifests.object: {type: str}
module talos_k8s_upgrade result manifests.owner: {type: str}
module talos_k8s_upgrade result msg: {type: str}
module talos_k8s_upgrade result open_operation: {type: str}
module talos_k8s_upgrade result reason: {type: str}
module talos_k8s_upgrade result steps: {type: list, elements: dict}
module talos_k8s_upgrade result steps.action: {type: str}
module talos_k8s_upgrade result steps.node: {type: str}
module talos_k8s_upgrade result steps.seconds: {type: float}
module talos_k8s_upgrade result steps.started: {type: str}
module talos_k8s_upgrade result table: {type: list, elements: str}
module talos_k8s_upgrade result to: {type: str}
module talos_k8s_upgrade result up_to_date: {type: bool}
module talos_k8s_upgrade result version: {type: str}
module talos_kubeconfig: {}
module talos_kubeconfig group talos: {}
module talos_kubeconfig option accept: {type: list, elements: str}
module talos_kubeconfig option connect_timeout: {type: str}
module talos_kubeconfig option context: {type: str, aliases: [talos_context]}
module talos_kubeconfig option context_name: {type: str}
module talos_kubeconfig option dest: {type: path, required: true}
module talos_kubeconfig option endpoints: {type: list, elements: str}
module talos_kubeconfig option kube_context: {type: str}
module talos_kubeconfig option kubeconfig: {type: path}
module talos_kubeconfig option kubeconfig_content: {type: str}
module talos_kubeconfig option merge: {type: bool, default: true}
module talos_kubeconfig option nodes: {type: list, elements: str, aliases: [node]}
module talos_kubeconfig option refuse: {type: list, elements: str}
module talos_kubeconfig option renew_before: {type: str, default: 720h}
module talos_kubeconfig option server: {type: str}
module talos_kubeconfig option talosconfig: {type: path}
module talos_kubeconfig option talosconfig_content: {type: str}
module talos_kubeconfig option timeout: {type: str, default: 2m}
module talos_kubeconfig result changed: {type: bool}
module talos_kubeconfig result context: {type: str}
module talos_kubeconfig result dest: {type: str}
module talos_kubeconfig result expires: {type: str}
module talos_kubeconfig result findings: {type: list, elements: dict}
module talos_kubeconfig result findings.code: {type: str}
module talos_kubeconfig result findings.message: {type: str}
module talos_kubeconfig result findings.node: {type: str}
module talos_kubeconfig result findings.object: {type: str}
module talos_kubeconfig result findings.remedy: {type: str}
module talos_kubeconfig result findings.severity: {type: str}
module talos_kubeconfig result msg: {type: str}
module talos_kubeconfig result reason: {type: str}
module talos_kubeconfig result server: {type: str}
module talos_kubeconfig result steps: {type: list, elements: dict}
module talos_kubeconfig result steps.action: {type: str}
module talos_kubeconfig result steps.node: {type: str}
module talos_kubeconfig result steps.seconds: {type: float}
module talos_kubeconfig result steps.started: {type: str}
module talos_logs: {}
module talos_logs group talos: {}
module talos_logs option accept: {type: list, elements: str}
module talos_logs option connect_timeout: {type: str}
module talos_logs option context: {type: str, aliases: [talos_context]}
module talos_logs option diagnose: {type: bool}
module talos_logs option endpoints: {type: list, elements: str}
module talos_logs option files: {type: list, elements: str, aliases: [file]}
module talos_logs option kernel: {type: bool, default: false, aliases: [dmesg]}
module talos_logs option kube_context: {type: str}
module talos_logs option kubeconfig: {type: path}
module talos_logs option kubeconfig_content: {type: str}
module talos_logs option lines: {type: int, default: 100, aliases: [tail]}
module talos_logs option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_logs option refuse: {type: list, elements: str}
module talos_logs option services: {type: list, elements: str, aliases: [service]}
module talos_logs option talosconfig: {type: path}
module talos_logs option talosconfig_content: {type: str}
module talos_logs option timeout: {type: str, default: 2m}
module talos_logs result changed: {type: bool}
module talos_logs result diagnoses: {type: list, elements: dict}
module talos_logs result diagnoses.address: {type: str}
module talos_logs result diagnoses.errors: {type: list, elements: str}
module talos_logs result diagnoses.events: {type: list, elements: dict}
module talos_logs result diagnoses.events.kind: {type: str}
module talos_logs result diagnoses.events.message: {type: str}
module talos_logs result diagnoses.failing_services: {type: list, elements: dict}
module talos_logs result diagnoses.failing_services.log: {type: list, elements: str}
module talos_logs result diagnoses.failing_services.message: {type: str}
module talos_logs result diagnoses.failing_services.name: {type: str}
module talos_logs result diagnoses.failing_services.state: {type: str}
module talos_logs result diagnoses.kernel_log: {type: list, elements: str}
module talos_logs result diagnoses.reachable: {type: bool}
module talos_logs result diagnoses.ready: {type: bool}
module talos_logs result diagnoses.stage: {type: str}
module talos_logs result diagnoses.unmet_conditions: {type: list, elements: str}
module talos_logs result findings: {type: list, elements: dict}
module talos_logs result findings.code: {type: str}
module talos_logs result findings.message: {type: str}
module talos_logs result findings.node: {type: str}
module talos_logs result findings.object: {type: str}
module talos_logs result findings.remedy: {type: str}
module talos_logs result findings.severity: {type: str}
module talos_logs result logs: {type: list, elements: dict}
module talos_logs result logs.kind: {type: str}
module talos_logs result logs.lines: {type: list, elements: str}
module talos_logs result logs.name: {type: str}
module talos_logs result logs.node: {type: str}
module talos_logs result logs.truncated: {type: bool}
module talos_logs result msg: {type: str}
module talos_logs result reason: {type: str}
module talos_logs result steps: {type: list, elements: dict}
module talos_logs result steps.action: {type: str}
module talos_logs result steps.node: {type: str}
module talos_logs result steps.seconds: {type: float}
module talos_logs result steps.started: {type: str}
module talos_reboot: {}
module talos_reboot group talos: {}
module talos_reboot option accept: {type: list, elements: str}
module talos_reboot option batch_size: {type: str, default: 100%}
module talos_reboot option boot_ids: {type: dict}
module talos_reboot option connect_timeout: {type: str}
module talos_reboot option context: {type: str, aliases: [talos_context]}
module talos_reboot option delete_options: {type: dict}
module talos_reboot option delete_options.delete_emptydir_data: {type: bool}
module talos_reboot option delete_options.disable_eviction: {type: bool, default: false}
module talos_reboot option delete_options.force: {type: bool, default: false}
module talos_reboot option delete_options.ignore_daemonsets: {type: bool}
module talos_reboot option delete_options.terminate_grace_period: {type: int}
module talos_reboot option delete_options.wait_sleep: {type: int}
module talos_reboot option delete_options.wait_timeout: {type: str}
module talos_reboot option drain: {type: bool, default: true}
module talos_reboot option drain_only: {type: bool, default: false}
module talos_reboot option endpoints: {type: list, elements: str}
module talos_reboot option keep_available: {type: bool, default: true}
module talos_reboot option kube_context: {type: str}
module talos_reboot option kubeconfig: {type: path}
module talos_reboot option kubeconfig_content: {type: str}
module talos_reboot option lock_duration: {type: str, default: 2m}
module talos_reboot option lock_token: {type: str}
module talos_reboot option lock_wait: {type: str}
module talos_reboot option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_reboot option owner: {type: str, default: talos_maintenance}
module talos_reboot option reboot_mode: {type: str, default: default, choices: [default, powercycle]}
module talos_reboot option reboot_timeout: {type: str, default: 20m}
module talos_reboot option refuse: {type: list, elements: str}
module talos_reboot option rules: {type: list, elements: dict}
module talos_reboot option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_reboot option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_reboot option rules.order: {type: int, default: 0}
module talos_reboot option rules.selector: {type: str}
module talos_reboot option surge: {type: bool, default: false}
module talos_reboot option talosconfig: {type: path}
module talos_reboot option talosconfig_content: {type: str}
module talos_reboot option timeout: {type: str, default: 4h}
module talos_reboot option uncordon: {type: bool, default: true}
module talos_reboot option wait_for_replacements: {type: bool, default: true}
module talos_reboot result back_at: {type: str}
module talos_reboot result changed: {type: bool}
module talos_reboot result findings: {type: list, elements: dict}
module talos_reboot result findings.code: {type: str}
module talos_reboot result findings.message: {type: str}
module talos_reboot result findings.node: {type: str}
module talos_reboot result findings.object: {type: str}
module talos_reboot result findings.remedy: {type: str}
module talos_reboot result findings.severity: {type: str}
module talos_reboot result msg: {type: str}
module talos_reboot result nodes: {type: list, elements: dict}
module talos_reboot result nodes.action: {type: str}
module talos_reboot result nodes.address: {type: str}
module talos_reboot result nodes.diagnosis: {type: dict}
module talos_reboot result nodes.diagnosis.address: {type: str}
module talos_reboot result nodes.diagnosis.errors: {type: list, elements: str}
module talos_reboot result nodes.diagnosis.events: {type: list, elements: dict}
module talos_reboot result nodes.diagnosis.events.kind: {type: str}
module talos_reboot result nodes.diagnosis.events.message: {type: str}
module talos_reboot result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_reboot result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_reboot result nodes.diagnosis.failing_services.message: {type: str}
module talos_reboot result nodes.diagnosis.failing_services.name: {type: str}
module talos_reboot result nodes.diagnosis.failing_services.state: {type: str}
module talos_reboot result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_reboot result nodes.diagnosis.reachable: {type: bool}
module talos_reboot result nodes.diagnosis.ready: {type: bool}
module talos_reboot result nodes.diagnosis.stage: {type: str}
module talos_reboot result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_reboot result nodes.from: {type: str}
module talos_reboot result nodes.image: {type: str}
module talos_reboot result nodes.name: {type: str}
module talos_reboot result nodes.role: {type: str}
module talos_reboot result nodes.schematic: {type: str}
module talos_reboot result nodes.status: {type: str}
module talos_reboot result nodes.to: {type: str}
module talos_reboot result nodes.version: {type: str}
module talos_reboot result reason: {type: str}
module talos_reboot result steps: {type: list, elements: dict}
module talos_reboot result steps.action: {type: str}
module talos_reboot result steps.node: {type: str}
module talos_reboot result steps.seconds: {type: float}
module talos_reboot result steps.started: {type: str}
module talos_reboot result switched: {type: list, elements: str}
module talos_reboot_plan: {}
module talos_reboot_plan group talos: {}
module talos_reboot_plan option accept: {type: list, elements: str}
module talos_reboot_plan option batch_size: {type: str, default: '1'}
module talos_reboot_plan option canary: {type: bool, default: true}
module talos_reboot_plan option connect_timeout: {type: str}
module talos_reboot_plan option context: {type: str, aliases: [talos_context]}
module talos_reboot_plan option delete_options: {type: dict}
module talos_reboot_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_reboot_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_reboot_plan option delete_options.force: {type: bool, default: false}
module talos_reboot_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_reboot_plan option delete_options.terminate_grace_period: {type: int}
module talos_reboot_plan option delete_options.wait_sleep: {type: int}
module talos_reboot_plan option delete_options.wait_timeout: {type: str}
module talos_reboot_plan option drain: {type: bool, default: true}
module talos_reboot_plan option endpoints: {type: list, elements: str}
module talos_reboot_plan option keep_available: {type: bool, default: true}
module talos_reboot_plan option kube_context: {type: str}
module talos_reboot_plan option kubeconfig: {type: path}
module talos_reboot_plan option kubeconfig_content: {type: str}
module talos_reboot_plan option nodes: {type: list, elements: raw, aliases: [node]}
module talos_reboot_plan option owner: {type: str, default: talos_maintenance}
module talos_reboot_plan option reboot_timeout: {type: str, default: 20m}
module talos_reboot_plan option refuse: {type: list, elements: str}
module talos_reboot_plan option resume: {type: bool, default: true}
module talos_reboot_plan option rules: {type: list, elements: dict}
module talos_reboot_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_reboot_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_reboot_plan option rules.order: {type: int, default: 0}
module talos_reboot_plan option rules.selector: {type: str}
module talos_reboot_plan option selector: {type: str}
module talos_reboot_plan option skip: {type: list, elements: str}
module talos_reboot_plan option skip_selector: {type: str}
module talos_reboot_plan option surge: {type: bool, default: false}
module talos_reboot_plan option talosconfig: {type: path}
module talos_reboot_plan option talosconfig_content: {type: str}
module talos_reboot_plan option timeout: {type: str, default: 30m}
module talos_reboot_plan option wait_for_replacements: {type: bool, default: true}
module talos_reboot_plan result changed: {type: bool}
module talos_reboot_plan result endpoints: {type: list, elements: str}
module talos_reboot_plan result findings: {type: list, elements: dict}
module talos_reboot_plan result findings.code: {type: str}
module talos_reboot_plan result findings.message: {type: str}
module talos_reboot_plan result findings.node: {type: str}
module talos_reboot_plan result findings.object: {type: str}
module talos_reboot_plan result findings.remedy: {type: str}
module talos_reboot_plan result findings.severity: {type: str}
module talos_reboot_plan result hops: {type: list, elements: dict}
module talos_reboot_plan result hops.version: {type: str}
module talos_reboot_plan result hops.waves: {type: list, elements: dict}
module talos_reboot_plan result hops.waves.action: {type: str}
module talos_reboot_plan result hops.waves.boot_ids: {type: dict}
module talos_reboot_plan result hops.waves.images: {type: dict}
module talos_reboot_plan result hops.waves.nodes: {type: list, elements: str}
module talos_reboot_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_reboot_plan result hops.waves.version: {type: str}
module talos_reboot_plan result images: {type: dict}
module talos_reboot_plan result msg: {type: str}
module talos_reboot_plan result nodes: {type: list, elements: dict}
module talos_reboot_plan result nodes.action: {type: str}
module talos_reboot_plan result nodes.address: {type: str}
module talos_reboot_plan result nodes.diagnosis: {type: dict}
module talos_reboot_plan result nodes.diagnosis.address: {type: str}
module talos_reboot_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_reboot_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_reboot_plan result nodes.diagnosis.events.kind: {type: str}
module talos_reboot_plan result nodes.diagnosis.events.message: {type: str}
module talos_reboot_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_reboot_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_reboot_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_reboot_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_reboot_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_reboot_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_reboot_plan result nodes.diagnosis.reachable: {type: bool}
module talos_reboot_plan result nodes.diagnosis.ready: {type: bool}
module talos_reboot_plan result nodes.diagnosis.stage: {type: str}
module talos_reboot_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_reboot_plan result nodes.from: {type: str}
module talos_reboot_plan result nodes.image: {type: str}
module talos_reboot_plan result nodes.name: {type: str}
module talos_reboot_plan result nodes.role: {type: str}
module talos_reboot_plan result nodes.schematic: {type: str}
module talos_reboot_plan result nodes.status: {type: str}
module talos_reboot_plan result nodes.to: {type: str}
module talos_reboot_plan result nodes.version: {type: str}
module talos_reboot_plan result open_operation: {type: str}
module talos_reboot_plan result open_target: {type: str}
module talos_reboot_plan result reason: {type: str}
module talos_reboot_plan result skipped: {type: list, elements: str}
module talos_reboot_plan result steps: {type: list, elements: dict}
module talos_reboot_plan result steps.action: {type: str}
module talos_reboot_plan result steps.node: {type: str}
module talos_reboot_plan result steps.seconds: {type: float}
module talos_reboot_plan result steps.started: {type: str}
module talos_reboot_plan result table: {type: list, elements: str}
module talos_reboot_plan result unfinished: {type: list, elements: str}
module talos_remove_node: {}
module talos_remove_node group talos: {}
module talos_remove_node option accept: {type: list, elements: str}
module talos_remove_node option connect_timeout: {type: str}
module talos_remove_node option context: {type: str, aliases: [talos_context]}
module talos_remove_node option delete_options: {type: dict}
module talos_remove_node option delete_options.delete_emptydir_data: {type: bool}
module talos_remove_node option delete_options.disable_eviction: {type: bool, default: false}
module talos_remove_node option delete_options.force: {type: bool, default: false}
module talos_remove_node option delete_options.ignore_daemonsets: {type: bool}
module talos_remove_node option delete_options.terminate_grace_period: {type: int}
module talos_remove_node option delete_options.wait_sleep: {type: int}
module talos_remove_node option delete_options.wait_timeout: {type: str}
module talos_remove_node option drain: {type: bool, default: true}
module talos_remove_node option endpoints: {type: list, elements: str}
module talos_remove_node option keep_available: {type: bool, default: true}
module talos_remove_node option kube_context: {type: str}
module talos_remove_node option kubeconfig: {type: path}
module talos_remove_node option kubeconfig_content: {type: str}
module talos_remove_node option lock_duration: {type: str, default: 2m}
module talos_remove_node option lock_token: {type: str}
module talos_remove_node option lock_wait: {type: str}
module talos_remove_node option member_id: {type: raw}
module talos_remove_node option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_remove_node option owner: {type: str, default: talos_maintenance}
module talos_remove_node option reboot: {type: bool, default: false}
module talos_remove_node option reboot_timeout: {type: str, default: 20m}
module talos_remove_node option refuse: {type: list, elements: str}
module talos_remove_node option rules: {type: list, elements: dict}
module talos_remove_node option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_remove_node option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_remove_node option rules.order: {type: int, default: 0}
module talos_remove_node option rules.selector: {type: str}
module talos_remove_node option surge: {type: bool, default: false}
module talos_remove_node option talosconfig: {type: path}
module talos_remove_node option talosconfig_content: {type: str}
module talos_remove_node option timeout: {type: str, default: 2h}
module talos_remove_node option user_disks: {type: list, elements: str}
module talos_remove_node option wait_for_replacements: {type: bool, default: true}
module talos_remove_node option wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
module talos_remove_node result changed: {type: bool}
module talos_remove_node result endpoints: {type: list, elements: str}
module talos_remove_node result findings: {type: list, elements: dict}
module talos_remove_node result findings.code: {type: str}
module talos_remove_node result findings.message: {type: str}
module talos_remove_node result findings.node: {type: str}
module talos_remove_node result findings.object: {type: str}
module talos_remove_node result findings.remedy: {type: str}
module talos_remove_node result findings.severity: {type: str}
module talos_remove_node result members_after: {type: list, elements: dict}
module talos_remove_node result members_after.address: {type: str}
module talos_remove_node result members_after.alive: {type: bool}
module talos_remove_node result members_after.healthy: {type: bool}
module talos_remove_node result members_after.id: {type: str}
module talos_remove_node result members_after.lag: {type: int}
module talos_remove_node result members_after.leader: {type: bool}
module talos_remove_node result members_after.learner: {type: bool}
module talos_remove_node result members_after.name: {type: str}
module talos_remove_node result members_after.node: {type: str}
module talos_remove_node result members_after.peer_urls: {type: list, elements: str}
module talos_remove_node result members_after.problem: {type: str}
module talos_remove_node result members_after.raft_index: {type: int}
module talos_remove_node result members_after.size: {type: int}
module talos_remove_node result members_after.size_in_use: {type: int}
module talos_remove_node result members_after.version: {type: str}
module talos_remove_node result members_before: {type: list, elements: dict}
module talos_remove_node result members_before.address: {type: str}
module talos_remove_node result members_before.alive: {type: bool}
module talos_remove_node result members_before.healthy: {type: bool}
module talos_remove_node result members_before.id: {type: str}
module talos_remove_node result members_before.lag: {type: int}
module talos_remove_node result members_before.leader: {type: bool}
module talos_remove_node result members_before.learner: {type: bool}
module talos_remove_node result members_before.name: {type: str}
module talos_remove_node result members_before.node: {type: str}
module talos_remove_node result members_before.peer_urls: {type: list, elements: str}
module talos_remove_node result members_before.problem: {type: str}
module talos_remove_node result members_before.raft_index: {type: int}
module talos_remove_node result members_before.size: {type: int}
module talos_remove_node result members_before.size_in_use: {type: int}
module talos_remove_node result members_before.version: {type: str}
module talos_remove_node result msg: {type: str}
module talos_remove_node result nodes: {type: list, elements: dict}
module talos_remove_node result nodes.address: {type: str}
module talos_remove_node result nodes.member_id: {type: str}
module talos_remove_node result nodes.name: {type: str}
module talos_remove_node result nodes.reachable: {type: bool}
module talos_remove_node result nodes.role: {type: str}
module talos_remove_node result nodes.status: {type: str}
module talos_remove_node result nodes.workloads: {type: list, elements: str}
module talos_remove_node result reason: {type: str}
module talos_remove_node result steps: {type: list, elements: dict}
module talos_remove_node result steps.action: {type: str}
module talos_remove_node result steps.node: {type: str}
module talos_remove_node result steps.seconds: {type: float}
module talos_remove_node result steps.started: {type: str}
module talos_replace_node: {}
module talos_replace_node group talos: {}
module talos_replace_node option accept: {type: list, elements: str}
module talos_replace_node option boot_wait: {type: str, default: 5m}
module talos_replace_node option connect_timeout: {type: str}
module talos_replace_node option context: {type: str, aliases: [talos_context]}
module talos_replace_node option delete_options: {type: dict}
module talos_replace_node option delete_options.delete_emptydir_data: {type: bool}
module talos_replace_node option delete_options.disable_eviction: {type: bool, default: false}
module talos_replace_node option delete_options.force: {type: bool, default: false}
module talos_replace_node option delete_options.ignore_daemonsets: {type: bool}
module talos_replace_node option delete_options.terminate_grace_period: {type: int}
module talos_replace_node option delete_options.wait_sleep: {type: int}
module talos_replace_node option delete_options.wait_timeout: {type: str}
module talos_replace_node option dest: {type: path}
module talos_replace_node option drain: {type: bool, default: true}
module talos_replace_node option endpoints: {type: list, elements: str}
module talos_replace_node option evidence: {type: dict}
module talos_replace_node option has_config: {type: bool, default: true}
module talos_replace_node option keep_available: {type: bool, default: true}
module talos_replace_node option kube_context: {type: str}
module talos_replace_node option kubeconfig: {type: path}
module talos_replace_node option kubeconfig_content: {type: str}
module talos_replace_node option lock_duration: {type: str, default: 2m}
module talos_replace_node option lock_token: {type: str}
module talos_replace_node option lock_wait: {type: str}
module talos_replace_node option member_id: {type: raw}
module talos_replace_node option min_age: {type: str, default: 1h}
module talos_replace_node option node: {type: str, required: true, aliases: [name, nodes]}
module talos_replace_node option owner: {type: str, default: talos_maintenance}
module talos_replace_node option reboot: {type: bool, default: false}
module talos_replace_node option reboot_timeout: {type: str, default: 20m}
module talos_replace_node option refuse: {type: list, elements: str}
module talos_replace_node option rules: {type: list, elements: dict}
module talos_replace_node option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_replace_node option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_replace_node option rules.order: {type: int, default: 0}
module talos_replace_node option rules.selector: {type: str}
module talos_replace_node option start_over: {type: bool, default: false}
module talos_replace_node option step: {type: str, default: assess, choices: [assess, take_out, recreate, boot, join, finish]}
module talos_replace_node option surge: {type: bool, default: false}
module talos_replace_node option talosconfig: {type: path}
module talos_replace_node option talosconfig_content: {type: str}
module talos_replace_node option timeout: {type: str, default: 30m}
module talos_replace_node option user_disks: {type: list, elements: str}
module talos_replace_node option wait_for_replacements: {type: bool, default: true}
module talos_replace_node option wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
module talos_replace_node option workload_wait: {type: str, default: 5m}
module talos_replace_node result address: {type: str}
module talos_replace_node result changed: {type: bool}
module talos_replace_node result endpoints: {type: list, elements: str}
module talos_replace_node result findings: {type: list, elements: dict}
module talos_replace_node result findings.code: {type: str}
module talos_replace_node result findings.message: {type: str}
module talos_replace_node result findings.node: {type: str}
module talos_replace_node result findings.object: {type: str}
module talos_replace_node result findings.remedy: {type: str}
module talos_replace_node result findings.severity: {type: str}
module talos_replace_node result msg: {type: str}
module talos_replace_node result name: {type: str}
module talos_replace_node result next: {type: str}
module talos_replace_node result reason: {type: str}
module talos_replace_node result report: {type: str}
module talos_replace_node result resumed: {type: bool}
module talos_replace_node result role: {type: str}
module talos_replace_node result steps: {type: list, elements: dict}
module talos_replace_node result steps.action: {type: str}
module talos_replace_node result steps.node: {type: str}
module talos_replace_node result steps.seconds: {type: float}
module talos_replace_node result steps.started: {type: str}
module talos_replace_node result unconfigured: {type: bool}
module talos_reset: {}
module talos_reset group talos: {}
module talos_reset option accept: {type: list, elements: str}
module talos_reset option connect_timeout: {type: str}
module talos_reset option context: {type: str, aliases: [talos_context]}
module talos_reset option delete_options: {type: dict}
module talos_reset option delete_options.delete_emptydir_data: {type: bool}
module talos_reset option delete_options.disable_eviction: {type: bool, default: false}
module talos_reset option delete_options.force: {type: bool, default: false}
module talos_reset option delete_options.ignore_daemonsets: {type: bool}
module talos_reset option delete_options.terminate_grace_period: {type: int}
module talos_reset option delete_options.wait_sleep: {type: int}
module talos_reset option delete_options.wait_timeout: {type: str}
module talos_reset option drain: {type: bool, default: true}
module talos_reset option endpoints: {type: list, elements: str}
module talos_reset option keep_available: {type: bool, default: true}
module talos_reset option kube_context: {type: str}
module talos_reset option kubeconfig: {type: path}
module talos_reset option kubeconfig_content: {type: str}
module talos_reset option lock_duration: {type: str, default: 2m}
module talos_reset option lock_token: {type: str}
module talos_reset option lock_wait: {type: str}
module talos_reset option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_reset option owner: {type: str, default: talos_maintenance}
module talos_reset option reboot: {type: bool, required: true}
module talos_reset option reboot_timeout: {type: str, default: 20m}
module talos_reset option refuse: {type: list, elements: str}
module talos_reset option rules: {type: list, elements: dict}
module talos_reset option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_reset option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_reset option rules.order: {type: int, default: 0}
module talos_reset option rules.selector: {type: str}
module talos_reset option surge: {type: bool, default: false}
module talos_reset option talosconfig: {type: path}
module talos_reset option talosconfig_content: {type: str}
module talos_reset option timeout: {type: str, default: 2h}
module talos_reset option user_disks: {type: list, elements: str}
module talos_reset option wait_for_replacements: {type: bool, default: true}
module talos_reset option wipe: {type: str, required: true, choices: [ephemeral, state_and_ephemeral, system_disk]}
module talos_reset result changed: {type: bool}
module talos_reset result endpoints: {type: list, elements: str}
module talos_reset result findings: {type: list, elements: dict}
module talos_reset result findings.code: {type: str}
module talos_reset result findings.message: {type: str}
module talos_reset result findings.node: {type: str}
module talos_reset result findings.object: {type: str}
module talos_reset result findings.remedy: {type: str}
module talos_reset result findings.severity: {type: str}
module talos_reset result members_after: {type: list, elements: dict}
module talos_reset result members_after.address: {type: str}
module talos_reset result members_after.alive: {type: bool}
module talos_reset result members_after.healthy: {type: bool}
module talos_reset result members_after.id: {type: str}
module talos_reset result members_after.lag: {type: int}
module talos_reset result members_after.leader: {type: bool}
module talos_reset result members_after.learner: {type: bool}
module talos_reset result members_after.name: {type: str}
module talos_reset result members_after.node: {type: str}
module talos_reset result members_after.peer_urls: {type: list, elements: str}
module talos_reset result members_after.problem: {type: str}
module talos_reset result members_after.raft_index: {type: int}
module talos_reset result members_after.size: {type: int}
module talos_reset result members_after.size_in_use: {type: int}
module talos_reset result members_after.version: {type: str}
module talos_reset result members_before: {type: list, elements: dict}
module talos_reset result members_before.address: {type: str}
module talos_reset result members_before.alive: {type: bool}
module talos_reset result members_before.healthy: {type: bool}
module talos_reset result members_before.id: {type: str}
module talos_reset result members_before.lag: {type: int}
module talos_reset result members_before.leader: {type: bool}
module talos_reset result members_before.learner: {type: bool}
module talos_reset result members_before.name: {type: str}
module talos_reset result members_before.node: {type: str}
module talos_reset result members_before.peer_urls: {type: list, elements: str}
module talos_reset result members_before.problem: {type: str}
module talos_reset result members_before.raft_index: {type: int}
module talos_reset result members_before.size: {type: int}
module talos_reset result members_before.size_in_use: {type: int}
module talos_reset result members_before.version: {type: str}
module talos_reset result msg: {type: str}
module talos_reset result nodes: {type: list, elements: dict}
module talos_reset result nodes.address: {type: str}
module talos_reset result nodes.member_id: {type: str}
module talos_reset result nodes.name: {type: str}
module talos_reset result nodes.reachable: {type: bool}
module talos_reset result nodes.role: {type: str}
module talos_reset result nodes.status: {type: str}
module talos_reset result nodes.workloads: {type: list, elements: str}
module talos_reset result reason: {type: str}
module talos_reset result steps: {type: list, elements: dict}
module talos_reset result steps.action: {type: str}
module talos_reset result steps.node: {type: str}
module talos_reset result steps.seconds: {type: float}
module talos_reset result steps.started: {type: str}
module talos_rollback: {}
module talos_rollback group talos: {}
module talos_rollback option accept: {type: list, elements: str}
module talos_rollback option batch_size: {type: str, default: 100%}
module talos_rollback option connect_timeout: {type: str}
module talos_rollback option context: {type: str, aliases: [talos_context]}
module talos_rollback option delete_options: {type: dict}
module talos_rollback option delete_options.delete_emptydir_data: {type: bool}
module talos_rollback option delete_options.disable_eviction: {type: bool, default: false}
module talos_rollback option delete_options.force: {type: bool, default: false}
module talos_rollback option delete_options.ignore_daemonsets: {type: bool}
module talos_rollback option delete_options.terminate_grace_period: {type: int}
module talos_rollback option delete_options.wait_sleep: {type: int}
module talos_rollback option delete_options.wait_timeout: {type: str}
module talos_rollback option drain: {type: bool, default: true}
module talos_rollback option drain_only: {type: bool, default: false}
module talos_rollback option endpoints: {type: list, elements: str}
module talos_rollback option from_version: {type: str, required: true, aliases: [from]}
module talos_rollback option keep_available: {type: bool, default: true}
module talos_rollback option kube_context: {type: str}
module talos_rollback option kubeconfig: {type: path}
module talos_rollback option kubeconfig_content: {type: str}
module talos_rollback option lock_duration: {type: str, default: 2m}
module talos_rollback option lock_token: {type: str}
module talos_rollback option lock_wait: {type: str}
module talos_rollback option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_rollback option owner: {type: str, default: talos_maintenance}
module talos_rollback option reboot_timeout: {type: str, default: 20m}
module talos_rollback option refuse: {type: list, elements: str}
module talos_rollback option rules: {type: list, elements: dict}
module talos_rollback option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_rollback option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_rollback option rules.order: {type: int, default: 0}
module talos_rollback option rules.selector: {type: str}
module talos_rollback option surge: {type: bool, default: false}
module talos_rollback option talosconfig: {type: path}
module talos_rollback option talosconfig_content: {type: str}
module talos_rollback option timeout: {type: str, default: 4h}
module talos_rollback option uncordon: {type: bool, default: true}
module talos_rollback option wait_for_replacements: {type: bool, default: true}
module talos_rollback result back_at: {type: str}
module talos_rollback result changed: {type: bool}
module talos_rollback result findings: {type: list, elements: dict}
module talos_rollback result findings.code: {type: str}
module talos_rollback result findings.message: {type: str}
module talos_rollback result findings.node: {type: str}
module talos_rollback result findings.object: {type: str}
module talos_rollback result findings.remedy: {type: str}
module talos_rollback result findings.severity: {type: str}
module talos_rollback result msg: {type: str}
module talos_rollback result nodes: {type: list, elements: dict}
module talos_rollback result nodes.action: {type: str}
module talos_rollback result nodes.address: {type: str}
module talos_rollback result nodes.diagnosis: {type: dict}
module talos_rollback result nodes.diagnosis.address: {type: str}
module talos_rollback result nodes.diagnosis.errors: {type: list, elements: str}
module talos_rollback result nodes.diagnosis.events: {type: list, elements: dict}
module talos_rollback result nodes.diagnosis.events.kind: {type: str}
module talos_rollback result nodes.diagnosis.events.message: {type: str}
module talos_rollback result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_rollback result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_rollback result nodes.diagnosis.failing_services.message: {type: str}
module talos_rollback result nodes.diagnosis.failing_services.name: {type: str}
module talos_rollback result nodes.diagnosis.failing_services.state: {type: str}
module talos_rollback result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_rollback result nodes.diagnosis.reachable: {type: bool}
module talos_rollback result nodes.diagnosis.ready: {type: bool}
module talos_rollback result nodes.diagnosis.stage: {type: str}
module talos_rollback result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_rollback result nodes.from: {type: str}
module talos_rollback result nodes.image: {type: str}
module talos_rollback result nodes.name: {type: str}
module talos_rollback result nodes.role: {type: str}
module talos_rollback result nodes.schematic: {type: str}
module talos_rollback result nodes.status: {type: str}
module talos_rollback result nodes.to: {type: str}
module talos_rollback result nodes.version: {type: str}
module talos_rollback result reason: {type: str}
module talos_rollback result steps: {type: list, elements: dict}
module talos_rollback result steps.action: {type: str}
module talos_rollback result steps.node: {type: str}
module talos_rollback result steps.seconds: {type: float}
module talos_rollback result steps.started: {type: str}
module talos_rollback result switched: {type: list, elements: str}
module talos_upgrade: {}
module talos_upgrade group talos: {}
module talos_upgrade option accept: {type: list, elements: str}
module talos_upgrade option batch_size: {type: str, default: 100%}
module talos_upgrade option connect_timeout: {type: str}
module talos_upgrade option context: {type: str, aliases: [talos_context]}
module talos_upgrade option delete_options: {type: dict}
module talos_upgrade option delete_options.delete_emptydir_data: {type: bool}
module talos_upgrade option delete_options.disable_eviction: {type: bool, default: false}
module talos_upgrade option delete_options.force: {type: bool, default: false}
module talos_upgrade option delete_options.ignore_daemonsets: {type: bool}
module talos_upgrade option delete_options.terminate_grace_period: {type: int}
module talos_upgrade option delete_options.wait_sleep: {type: int}
module talos_upgrade option delete_options.wait_timeout: {type: str}
module talos_upgrade option drain: {type: bool, default: true}
module talos_upgrade option drain_only: {type: bool, default: false}
module talos_upgrade option endpoints: {type: list, elements: str}
module talos_upgrade option factory: {type: str}
module talos_upgrade option image: {type: str}
module talos_upgrade option images: {type: dict}
module talos_upgrade option keep_available: {type: bool, default: true}
module talos_upgrade option kube_context: {type: str}
module talos_upgrade option kubeconfig: {type: path}
module talos_upgrade option kubeconfig_content: {type: str}
module talos_upgrade option lock_duration: {type: str, default: 2m}
module talos_upgrade option lock_token: {type: str}
module talos_upgrade option lock_wait: {type: str}
module talos_upgrade option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_upgrade option owner: {type: str, default: talos_maintenance}
module talos_upgrade option reboot_mode: {type: str, default: default, choices: [default, powercycle]}
module talos_upgrade option reboot_timeout: {type: str, default: 20m}
module talos_upgrade option refuse: {type: list, elements: str}
module talos_upgrade option rules: {type: list, elements: dict}
module talos_upgrade option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_upgrade option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_upgrade option rules.order: {type: int, default: 0}
module talos_upgrade option rules.selector: {type: str}
module talos_upgrade option schematic: {type: str}
module talos_upgrade option stage: {type: bool}
module talos_upgrade option surge: {type: bool, default: false}
module talos_upgrade option talosconfig: {type: path}
module talos_upgrade option talosconfig_content: {type: str}
module talos_upgrade option timeout: {type: str, default: 4h}
module talos_upgrade option uncordon: {type: bool, default: true}
module talos_upgrade option update_install_image: {type: bool, default: false}
module talos_upgrade option version: {type: str}
module talos_upgrade option wait_for_replacements: {type: bool, default: true}
module talos_upgrade result back_at: {type: str}
module talos_upgrade result changed: {type: bool}
module talos_upgrade result findings: {type: list, elements: dict}
module talos_upgrade result findings.code: {type: str}
module talos_upgrade result findings.message: {type: str}
module talos_upgrade result findings.node: {type: str}
module talos_upgrade result findings.object: {type: str}
module talos_upgrade result findings.remedy: {type: str}
module talos_upgrade result findings.severity: {type: str}
module talos_upgrade result msg: {type: str}
module talos_upgrade result nodes: {type: list, elements: dict}
module talos_upgrade result nodes.action: {type: str}
module talos_upgrade result nodes.address: {type: str}
module talos_upgrade result nodes.diagnosis: {type: dict}
module talos_upgrade result nodes.diagnosis.address: {type: str}
module talos_upgrade result nodes.diagnosis.errors: {type: list, elements: str}
module talos_upgrade result nodes.diagnosis.events: {type: list, elements: dict}
module talos_upgrade result nodes.diagnosis.events.kind: {type: str}
module talos_upgrade result nodes.diagnosis.events.message: {type: str}
module talos_upgrade result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_upgrade result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_upgrade result nodes.diagnosis.failing_services.message: {type: str}
module talos_upgrade result nodes.diagnosis.failing_services.name: {type: str}
module talos_upgrade result nodes.diagnosis.failing_services.state: {type: str}
module talos_upgrade result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_upgrade result nodes.diagnosis.reachable: {type: bool}
module talos_upgrade result nodes.diagnosis.ready: {type: bool}
module talos_upgrade result nodes.diagnosis.stage: {type: str}
module talos_upgrade result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_upgrade result nodes.from: {type: str}
module talos_upgrade result nodes.image: {type: str}
module talos_upgrade result nodes.name: {type: str}
module talos_upgrade result nodes.role: {type: str}
module talos_upgrade result nodes.schematic: {type: str}
module talos_upgrade result nodes.status: {type: str}
module talos_upgrade result nodes.to: {type: str}
module talos_upgrade result nodes.version: {type: str}
module talos_upgrade result reason: {type: str}
module talos_upgrade result steps: {type: list, elements: dict}
module talos_upgrade result steps.action: {type: str}
module talos_upgrade result steps.node: {type: str}
module talos_upgrade result steps.seconds: {type: float}
module talos_upgrade result steps.started: {type: str}
module talos_upgrade result switched: {type: list, elements: str}
module talos_upgrade_plan: {}
module talos_upgrade_plan group talos: {}
module talos_upgrade_plan option accept: {type: list, elements: str}
module talos_upgrade_plan option batch_size: {type: str, default: '1'}
module talos_upgrade_plan option canary: {type: bool, default: true}
module talos_upgrade_plan option connect_timeout: {type: str}
module talos_upgrade_plan option context: {type: str, aliases: [talos_context]}
module talos_upgrade_plan option delete_options: {type: dict}
module talos_upgrade_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_upgrade_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_upgrade_plan option delete_options.force: {type: bool, default: false}
module talos_upgrade_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_upgrade_plan option delete_options.terminate_grace_period: {type: int}
module talos_upgrade_plan option delete_options.wait_sleep: {type: int}
module talos_upgrade_plan option delete_options.wait_timeout: {type: str}
module talos_upgrade_plan option drain: {type: bool, default: true}
module talos_upgrade_plan option endpoints: {type: list, elements: str}
module talos_upgrade_plan option factory: {type: str}
module talos_upgrade_plan option image: {type: str}
module talos_upgrade_plan option images: {type: dict}
module talos_upgrade_plan option keep_available: {type: bool, default: true}
module talos_upgrade_plan option kube_context: {type: str}
module talos_upgrade_plan option kubeconfig: {type: path}
module talos_upgrade_plan option kubeconfig_content: {type: str}
module talos_upgrade_plan option nodes: {type: list, elements: raw, aliases: [node]}
module talos_upgrade_plan option owner: {type: str, default: talos_maintenance}
module talos_upgrade_plan option reboot_timeout: {type: str, default: 20m}
module talos_upgrade_plan option refuse: {type: list, elements: str}
module talos_upgrade_plan option rules: {type: list, elements: dict}
module talos_upgrade_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_upgrade_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_upgrade_plan option rules.order: {type: int, default: 0}
module talos_upgrade_plan option rules.selector: {type: str}
module talos_upgrade_plan option schematic: {type: str}
module talos_upgrade_plan option selector: {type: str}
module talos_upgrade_plan option skip: {type: list, elements: str}
module talos_upgrade_plan option skip_selector: {type: str}
module talos_upgrade_plan option surge: {type: bool, default: false}
module talos_upgrade_plan option talosconfig: {type: path}
module talos_upgrade_plan option talosconfig_content: {type: str}
module talos_upgrade_plan option timeout: {type: str, default: 30m}
module talos_upgrade_plan option version: {type: str}
module talos_upgrade_plan option via: {type: list, elements: str}
module talos_upgrade_plan option wait_for_replacements: {type: bool, default: true}
module talos_upgrade_plan result changed: {type: bool}
module talos_upgrade_plan result endpoints: {type: list, elements: str}
module talos_upgrade_plan result findings: {type: list, elements: dict}
module talos_upgrade_plan result findings.code: {type: str}
module talos_upgrade_plan result findings.message: {type: str}
module talos_upgrade_plan result findings.node: {type: str}
module talos_upgrade_plan result findings.object: {type: str}
module talos_upgrade_plan result findings.remedy: {type: str}
module talos_upgrade_plan result findings.severity: {type: str}
module talos_upgrade_plan result hops: {type: list, elements: dict}
module talos_upgrade_plan result hops.version: {type: str}
module talos_upgrade_plan result hops.waves: {type: list, elements: dict}
module talos_upgrade_plan result hops.waves.action: {type: str}
module talos_upgrade_plan result hops.waves.boot_ids: {type: dict}
module talos_upgrade_plan result hops.waves.images: {type: dict}
module talos_upgrade_plan result hops.waves.nodes: {type: list, elements: str}
module talos_upgrade_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_upgrade_plan result hops.waves.version: {type: str}
module talos_upgrade_plan result images: {type: dict}
module talos_upgrade_plan result msg: {type: str}
module talos_upgrade_plan result nodes: {type: list, elements: dict}
module talos_upgrade_plan result nodes.action: {type: str}
module talos_upgrade_plan result nodes.address: {type: str}
module talos_upgrade_plan result nodes.diagnosis: {type: dict}
module talos_upgrade_plan result nodes.diagnosis.address: {type: str}
module talos_upgrade_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_upgrade_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_upgrade_plan result nodes.diagnosis.events.kind: {type: str}
module talos_upgrade_plan result nodes.diagnosis.events.message: {type: str}
module talos_upgrade_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_upgrade_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_upgrade_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_upgrade_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_upgrade_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_upgrade_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_upgrade_plan result nodes.diagnosis.reachable: {type: bool}
module talos_upgrade_plan result nodes.diagnosis.ready: {type: bool}
module talos_upgrade_plan result nodes.diagnosis.stage: {type: str}
module talos_upgrade_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_upgrade_plan result nodes.from: {type: str}
module talos_upgrade_plan result nodes.image: {type: str}
module talos_upgrade_plan result nodes.name: {type: str}
module talos_upgrade_plan result nodes.role: {type: str}
module talos_upgrade_plan result nodes.schematic: {type: str}
module talos_upgrade_plan result nodes.status: {type: str}
module talos_upgrade_plan result nodes.to: {type: str}
module talos_upgrade_plan result nodes.version: {type: str}
module talos_upgrade_plan result open_operation: {type: str}
module talos_upgrade_plan result open_target: {type: str}
module talos_upgrade_plan result reason: {type: str}
module talos_upgrade_plan result skipped: {type: list, elements: str}
module talos_upgrade_plan result steps: {type: list, elements: dict}
module talos_upgrade_plan result steps.action: {type: str}
module talos_upgrade_plan result steps.node: {type: str}
module talos_upgrade_plan result steps.seconds: {type: float}
module talos_upgrade_plan result steps.started: {type: str}
module talos_upgrade_plan result table: {type: list, elements: str}
module talos_upgrade_plan result unfinished: {type: list, elements: str}
module talos_upgrade_route: {}
module talos_upgrade_route group talos: {}
module talos_upgrade_route option accept: {type: list, elements: str}
module talos_upgrade_route option connect_timeout: {type: str}
module talos_upgrade_route option context: {type: str, aliases: [talos_context]}
module talos_upgrade_route option endpoints: {type: list, elements: str}
module talos_upgrade_route option image: {type: str}
module talos_upgrade_route option kube_context: {type: str}
module talos_upgrade_route option kubeconfig: {type: path}
module talos_upgrade_route option kubeconfig_content: {type: str}
module talos_upgrade_route option kubernetes_version: {type: str, required: true}
module talos_upgrade_route option kubernetes_via: {type: list, elements: str}
module talos_upgrade_route option refuse: {type: list, elements: str}
module talos_upgrade_route option skip: {type: list, elements: str}
module talos_upgrade_route option talos_version: {type: str, required: true}
module talos_upgrade_route option talos_via: {type: list, elements: str}
module talos_upgrade_route option talosconfig: {type: path}
module talos_upgrade_route option talosconfig_content: {type: str}
module talos_upgrade_route option timeout: {type: str, default: 30m}
module talos_upgrade_route result arrived: {type: bool}
module talos_upgrade_route result changed: {type: bool}
module talos_upgrade_route result findings: {type: list, elements: dict}
module talos_upgrade_route result findings.code: {type: str}
module talos_upgrade_route result findings.message: {type: str}
module talos_upgrade_route result findings.node: {type: str}
module talos_upgrade_route result findings.object: {type: str}
module talos_upgrade_route result findings.remedy: {type: str}
module talos_upgrade_route result findings.severity: {type: str}
module talos_upgrade_route result hops: {type: list, elements: dict}
module talos_upgrade_route result hops.kind: {type: str}
module talos_upgrade_route result hops.kubernetes_version: {type: str}
module talos_upgrade_route result hops.talos_version: {type: str}
module talos_upgrade_route result hops.why: {type: str}
module talos_upgrade_route result legs: {type: list, elements: dict}
module talos_upgrade_route result legs.image: {type: str}
module talos_upgrade_route result legs.kind: {type: str}
module talos_upgrade_route result legs.version: {type: str}
module talos_upgrade_route result legs.via: {type: list, elements: str}
module talos_upgrade_route result msg: {type: str}
module talos_upgrade_route result reason: {type: str}
module talos_upgrade_route result steps: {type: list, elements: dict}
module talos_upgrade_route result steps.action: {type: str}
module talos_upgrade_route result steps.node: {type: str}
module talos_upgrade_route result steps.seconds: {type: float}
module talos_upgrade_route result steps.started: {type: str}
module talos_upgrade_route result table: {type: list, elements: str}
module terraform_plan_check: {}
module terraform_plan_check option accept: {type: list, elements: str}
module terraform_plan_check option allow: {type: list, elements: str}
module terraform_plan_check option keep: {type: list, elements: str, default: [name, vm_id, vmid, node_name, target_node]}
module terraform_plan_check option plan_json: {type: path, required: true}
module terraform_plan_check option refuse: {type: list, elements: str}
module terraform_plan_check option replace: {type: list, elements: str, required: true}
module terraform_plan_check option secrets: {type: list, elements: str}
module terraform_plan_check result changed: {type: bool}
module terraform_plan_check result changes: {type: list, elements: dict}
module terraform_plan_check result changes.action: {type: str}
module terraform_plan_check result changes.address: {type: str}
module terraform_plan_check result changes.identity: {type: dict}
module terraform_plan_check result findings: {type: list, elements: dict}
module terraform_plan_check result findings.code: {type: str}
module terraform_plan_check result findings.message: {type: str}
module terraform_plan_check result findings.node: {type: str}
module terraform_plan_check result findings.object: {type: str}
module terraform_plan_check result findings.remedy: {type: str}
module terraform_plan_check result findings.severity: {type: str}
module terraform_plan_check result msg: {type: str}
module terraform_plan_check result reason: {type: str}
module terraform_plan_check result sha256: {type: str}
module terraform_plan_check result steps: {type: list, elements: dict}
module terraform_plan_check result steps.action: {type: str}
module terraform_plan_check result steps.node: {type: str}
module terraform_plan_check result steps.seconds: {type: float}
module terraform_plan_check result steps.started: {type: str}
playbook etcd_backup.yml: {}
playbook etcd_recover.yml: {}
playbook maintenance_check.yml: {}
playbook remove_node.yml: {}
playbook replace_node.yml: {}
playbook rolling-upgrade.yml: {}
playbook rolling_config.yml: {}
playbook rolling_reboot.yml: {}
playbook rolling_upgrade.yml: {}
playbook upgrade_cluster.yml: {}
playbook upgrade_kubernetes.yml: {}
role etcd_backup: {}
role etcd_backup variable etcd_backup_accept: {type: raw, default: []}
role etcd_backup variable etcd_backup_connect_timeout: {type: raw, default: 1m}
role etcd_backup variable etcd_backup_context: {type: str, default: '{{ talos_context | default('''') }}'}
role etcd_backup variable etcd_backup_dest: {type: str, default: ~/.talos/backups}
role etcd_backup variable etcd_backup_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role etcd_backup variable etcd_backup_keep: {type: int, default: 14}
role etcd_backup variable etcd_backup_keep_for: {type: raw, default: 0}
role etcd_backup variable etcd_backup_max_age: {type: raw, default: 0}
role etcd_backup variable etcd_backup_nodes: {type: raw, default: []}
role etcd_backup variable etcd_backup_refuse: {type: raw, default: []}
role etcd_backup variable etcd_backup_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role etcd_backup variable etcd_backup_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role etcd_backup variable etcd_backup_timeout: {type: raw, default: 30m}
role etcd_recover: {}
role etcd_recover variable etcd_recover_accept: {type: raw, default: []}
role etcd_recover variable etcd_recover_confirm: {type: str, required: true}
role etcd_recover variable etcd_recover_connect_timeout: {type: raw, default: 1m}
role etcd_recover variable etcd_recover_context: {type: str, default: '{{ talos_context | default('''') }}'}
role etcd_recover variable etcd_recover_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role etcd_recover variable etcd_recover_gates: {type: raw, default: []}
role etcd_recover variable etcd_recover_health_timeout: {type: raw, default: 10m}
role etcd_recover variable etcd_recover_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role etcd_recover variable etcd_recover_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role etcd_recover variable etcd_recover_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role etcd_recover variable etcd_recover_nodes: {type: raw, default: []}
role etcd_recover variable etcd_recover_on: {type: str, default: ''}
role etcd_recover variable etcd_recover_refuse: {type: raw, default: []}
role etcd_recover variable etcd_recover_salvage_dir: {type: str, default: ''}
role etcd_recover variable etcd_recover_skip: {type: raw, default: []}
role etcd_recover variable etcd_recover_skip_hash_check: {type: bool, default: false}
role etcd_recover variable etcd_recover_src: {type: str, required: true}
role etcd_recover variable etcd_recover_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role etcd_recover variable etcd_recover_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role etcd_recover variable etcd_recover_timeout: {type: raw, default: 1h}
role maintenance_check: {}
role maintenance_check variable maintenance_check_accept: {type: list, elements: str, default: []}
role maintenance_check variable maintenance_check_connect_timeout: {type: raw, default: 10s}
role maintenance_check variable maintenance_check_context: {type: str, default: '{{ talos_context | default('''') }}'}
role maintenance_check variable maintenance_check_delete_options: {type: dict, default: {}}
role maintenance_check variable maintenance_check_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role maintenance_check variable maintenance_check_gates: {type: list, elements: raw, default: []}
role maintenance_check variable maintenance_check_health_timeout: {type: raw, default: 20s}
role maintenance_check variable maintenance_check_keep_available: {type: bool, default: true}
role maintenance_check variable maintenance_check_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role maintenance_check variable maintenance_check_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role maintenance_check variable maintenance_check_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role maintenance_check variable maintenance_check_purpose: {type: str, default: reboot, choices: [reboot, removal]}
role maintenance_check variable maintenance_check_refuse: {type: list, elements: str, default: []}
role maintenance_check variable maintenance_check_report: {type: str, default: maintenance-check}
role maintenance_check variable maintenance_check_rules: {type: list, elements: dict, default: []}
role maintenance_check variable maintenance_check_surge: {type: bool, default: false}
role maintenance_check variable maintenance_check_talos: {type: bool, default: true}
role maintenance_check variable maintenance_check_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role maintenance_check variable maintenance_check_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role remove_node: {}
role remove_node variable remove_node_accept: {type: raw, default: []}
role remove_node variable remove_node_connect_timeout: {type: raw, default: 1m}
role remove_node variable remove_node_context: {type: str, default: '{{ talos_context | default('''') }}'}
role remove_node variable remove_node_delete_options: {type: raw, default: {}}
role remove_node variable remove_node_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role remove_node variable remove_node_gates: {type: raw, default: []}
role remove_node variable remove_node_health_timeout: {type: raw, default: 10m}
role remove_node variable remove_node_keep_available: {type: bool, default: true}
role remove_node variable remove_node_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role remove_node variable remove_node_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role remove_node variable remove_node_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role remove_node variable remove_node_lock_duration: {type: raw, default: 2m}
role remove_node variable remove_node_lock_wait: {type: raw, default: 5m}
role remove_node variable remove_node_member_id: {type: raw, default: ''}
role remove_node variable remove_node_name: {type: raw, required: true}
role remove_node variable remove_node_reboot: {type: bool, default: false}
role remove_node variable remove_node_refuse: {type: raw, default: []}
role remove_node variable remove_node_rules: {type: raw, default: []}
role remove_node variable remove_node_snapshot_dest: {type: str, default: ~/.talos/backups}
role remove_node variable remove_node_surge: {type: bool, default: false}
role remove_node variable remove_node_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role remove_node variable remove_node_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role remove_node variable remove_node_user_disks: {type: raw, default: []}
role remove_node variable remove_node_wait_for_replacements: {type: bool, default: true}
role remove_node variable remove_node_wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
role replace_node: {}
role replace_node variable replace_node_accept: {type: raw, default: []}
role replace_node variable replace_node_boot_wait: {type: raw, default: 5m}
role replace_node variable replace_node_cert_fingerprints: {type: raw, default: []}
role replace_node variable replace_node_config: {type: str, default: ''}
role replace_node variable replace_node_config_content: {type: raw, default: ''}
role replace_node variable replace_node_config_patches: {type: raw, default: []}
role replace_node variable replace_node_connect_timeout: {type: raw, default: 1m}
role replace_node variable replace_node_context: {type: str, default: '{{ talos_context | default('''') }}'}
role replace_node variable replace_node_delete_options: {type: raw, default: {}}
role replace_node variable replace_node_details: {type: raw, default: {}}
role replace_node variable replace_node_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role replace_node variable replace_node_gates: {type: raw, default: []}
role replace_node variable replace_node_health_timeout: {type: raw, default: 10m}
role replace_node variable replace_node_join_timeout: {type: raw, default: 20m}
role replace_node variable replace_node_keep_available: {type: bool, default: true}
role replace_node variable replace_node_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role replace_node variable replace_node_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role replace_node variable replace_node_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role replace_node variable replace_node_lock_duration: {type: raw, default: 2m}
role replace_node variable replace_node_lock_wait: {type: raw, default: 5m}
role replace_node variable replace_node_member_id: {type: raw, default: ''}
role replace_node variable replace_node_min_age: {type: raw, default: 1h}
role replace_node variable replace_node_name: {type: str, required: true}
role replace_node variable replace_node_reason: {type: str, default: ''}
role replace_node variable replace_node_reboot: {type: bool, default: false}
role replace_node variable replace_node_refuse: {type: raw, default: []}
role replace_node variable replace_node_report: {type: str, default: ~/.talos/reports/}
role replace_node variable replace_node_rules: {type: raw, default: []}
role replace_node variable replace_node_snapshot_dest: {type: str, default: ~/.talos/backups}
role replace_node variable replace_node_start_over: {type: bool, default: false}
role replace_node variable replace_node_surge: {type: bool, default: false}
role replace_node variable replace_node_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role replace_node variable replace_node_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role replace_node variable replace_node_tasks: {type: str, default: ''}
role replace_node variable replace_node_terraform_allow: {type: raw, default: []}
role replace_node variable replace_node_terraform_args: {type: list, default: []}
role replace_node variable replace_node_terraform_binary: {type: str, default: tofu}
role replace_node variable replace_node_terraform_dir: {type: str, default: ''}
role replace_node variable replace_node_terraform_keep: {type: raw, default: [name, vm_id, vmid, node_name, target_node]}
role replace_node variable replace_node_terraform_replace: {type: raw, default: []}
role replace_node variable replace_node_terraform_secrets: {type: raw, default: []}
role replace_node variable replace_node_user_disks: {type: raw, default: []}
role replace_node variable replace_node_wait_for_replacements: {type: bool, default: true}
role replace_node variable replace_node_wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
role replace_node variable replace_node_workload_wait: {type: raw, default: 5m}
role roll: {}
role roll variable roll_name: {type: str, default: rolling_upgrade, choices: [rolling_upgrade, rolling_reboot]}
role rolling_config: {}
role rolling_config variable rolling_config_accept: {type: raw, default: []}
role rolling_config variable rolling_config_backup_dir: {type: str, default: ''}
role rolling_config variable rolling_config_canary_node: {type: str, default: ''}
role rolling_config variable rolling_config_canary_soak: {type: raw, default: 30s}
role rolling_config variable rolling_config_connect_timeout: {type: raw, default: 1m}
role rolling_config variable rolling_config_context: {type: str, default: '{{ talos_context | default('''') }}'}
role rolling_config variable rolling_config_controlplane: {type: str, default: ''}
role rolling_config variable rolling_config_controlplane_patches: {type: raw, default: []}
role rolling_config variable rolling_config_delete_options: {type: dict, default: {}}
role rolling_config variable rolling_config_drain: {type: bool, default: true}
role rolling_config variable rolling_config_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role rolling_config variable rolling_config_gates: {type: raw, default: []}
role rolling_config variable rolling_config_health_timeout: {type: raw, default: 10m}
role rolling_config variable rolling_config_keep_available: {type: bool, default: true}
role rolling_config variable rolling_config_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role rolling_config variable rolling_config_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role rolling_config variable rolling_config_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role rolling_config variable rolling_config_lock_duration: {type: raw, default: 2m}
role rolling_config variable rolling_config_lock_token: {type: str, default: ''}
role rolling_config variable rolling_config_lock_wait: {type: raw, default: 5m}
role rolling_config variable rolling_config_mode: {type: str, default: auto, choices: [auto, no_reboot, reboot, staged]}
role rolling_config variable rolling_config_node_configs: {type: dict, default: {}}
role rolling_config variable rolling_config_node_patches: {type: dict, default: {}}
role rolling_config variable rolling_config_nodes: {type: raw, default: '{{ talos_nodes | default([]) }}'}
role rolling_config variable rolling_config_patches: {type: raw, default: []}
role rolling_config variable rolling_config_reboot_timeout: {type: raw, default: 20m}
role rolling_config variable rolling_config_refuse: {type: raw, default: []}
role rolling_config variable rolling_config_restore: {type: bool, default: true}
role rolling_config variable rolling_config_resume: {type: bool, default: true}
role rolling_config variable rolling_config_rules: {type: list, default: []}
role rolling_config variable rolling_config_safety_net: {type: bool, default: true}
role rolling_config variable rolling_config_settle_time: {type: raw, default: 10s}
role rolling_config variable rolling_config_soak: {type: raw, default: 0}
role rolling_config variable rolling_config_surge: {type: bool, default: false}
role rolling_config variable rolling_config_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role rolling_config variable rolling_config_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role rolling_config variable rolling_config_track_drift: {type: bool, default: true}
role rolling_config variable rolling_config_try_timeout: {type: raw, default: 90s}
role rolling_config variable rolling_config_wait_for_replacements: {type: bool, default: true}
role rolling_config variable rolling_config_worker: {type: str, default: ''}
role rolling_config variable rolling_config_worker_patches: {type: raw, default: []}
role rolling_reboot: {}
role rolling_reboot variable rolling_reboot_accept: {type: raw, default: []}
role rolling_reboot variable rolling_reboot_batch_size: {type: raw, default: 1}
role rolling_reboot variable rolling_reboot_canary: {type: bool, default: true}
role rolling_reboot variable rolling_reboot_confirm: {type: bool, default: false}
role rolling_reboot variable rolling_reboot_confirm_waves: {type: bool, default: false}
role rolling_reboot variable rolling_reboot_connect_timeout: {type: raw, default: 1m}
role rolling_reboot variable rolling_reboot_context: {type: str, default: '{{ talos_context | default('''') }}'}
role rolling_reboot variable rolling_reboot_delete_options: {type: dict, default: {}}
role rolling_reboot variable rolling_reboot_drain: {type: bool, default: true}
role rolling_reboot variable rolling_reboot_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role rolling_reboot variable rolling_reboot_gates: {type: raw, default: []}
role rolling_reboot variable rolling_reboot_health_timeout: {type: raw, default: 10m}
role rolling_reboot variable rolling_reboot_hooks: {type: dict, default: {}}
role rolling_reboot variable rolling_reboot_hooks.after_run: {type: raw}
role rolling_reboot variable rolling_reboot_hooks.after_wave: {type: raw}
role rolling_reboot variable rolling_reboot_hooks.before_reboot: {type: raw}
role rolling_reboot variable rolling_reboot_hooks.before_run: {type: raw}
role rolling_reboot variable rolling_reboot_hooks.before_wave: {type: raw}
role rolling_reboot variable rolling_reboot_hooks.on_failure: {type: raw}
role rolling_reboot variable rolling_reboot_keep_available: {type: bool, default: true}
role rolling_reboot variable rolling_reboot_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role rolling_reboot variable rolling_reboot_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role rolling_reboot variable rolling_reboot_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role rolling_reboot variable rolling_reboot_lock_duration: {type: raw, default: 2m}
role rolling_reboot variable rolling_reboot_lock_token: {type: str, default: ''}
role rolling_reboot variable rolling_reboot_lock_wait: {type: raw, default: 5m}
role rolling_reboot variable rolling_reboot_nodes: {type: raw, default: '{{ talos_nodes | default([]) }}'}
role rolling_reboot variable rolling_reboot_reboot_mode: {type: str, default: default, choices: [default, powercycle]}
role rolling_reboot variable rolling_reboot_reboot_timeout: {type: raw, default: 20m}
role rolling_reboot variable rolling_reboot_refuse: {type: raw, default: []}
role rolling_reboot variable rolling_reboot_report: {type: str, default: ''}
role rolling_reboot variable rolling_reboot_resume: {type: bool, default: true}
role rolling_reboot variable rolling_reboot_rules: {type: list, default: []}
role rolling_reboot variable rolling_reboot_selector: {type: str, default: ''}
role rolling_reboot variable rolling_reboot_skip: {type: raw, default: []}
role rolling_reboot variable rolling_reboot_skip_selector: {type: str, default: ''}
role rolling_reboot variable rolling_reboot_soak: {type: raw, default: 0}
role rolling_reboot variable rolling_reboot_surge: {type: bool, default: false}
role rolling_reboot variable rolling_reboot_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role rolling_reboot variable rolling_reboot_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role rolling_reboot variable rolling_reboot_wait_for_replacements: {type: bool, default: true}
role rolling_reboot variable rolling_reboot_window: {type: dict, default: {}}
role rolling_upgrade: {}
role rolling_upgrade variable rolling_upgrade_accept: {type: raw, default: []}
role rolling_upgrade variable rolling_upgrade_batch_size: {type: raw, default: 1}
role rolling_upgrade variable rolling_upgrade_canary: {type: bool, default: true}
role rolling_upgrade variable rolling_upgrade_confirm: {type: bool, default: false}
role rolling_upgrade variable rolling_upgrade_confirm_waves: {type: bool, default: false}
role rolling_upgrade variable rolling_upgrade_connect_timeout: {type: raw, default: 1m}
role rolling_upgrade variable rolling_upgrade_context: {type: str, default: '{{ talos_context | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_delete_options: {type: dict, default: {}}
role rolling_upgrade variable rolling_upgrade_drain: {type: bool, default: true}
role rolling_upgrade variable rolling_upgrade_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_factory: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_gates: {type: raw, default: []}
role rolling_upgrade variable rolling_upgrade_health_timeout: {type: raw, default: 10m}
role rolling_upgrade variable rolling_upgrade_hooks: {type: dict, default: {}}
role rolling_upgrade variable rolling_upgrade_hooks.after_run: {type: raw}
role rolling_upgrade variable rolling_upgrade_hooks.after_wave: {type: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_reboot: {type: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_run: {type: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_wave: {type: raw}
role rolling_upgrade variable rolling_upgrade_hooks.on_failure: {type: raw}
role rolling_upgrade variable rolling_upgrade_image: {type: str, default: '{{ installer_image | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_images: {type: dict, default: {}}
role rolling_upgrade variable rolling_upgrade_keep_available: {type: bool, default: true}
role rolling_upgrade variable rolling_upgrade_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_lock_duration: {type: raw, default: 2m}
role rolling_upgrade variable rolling_upgrade_lock_token: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_lock_wait: {type: raw, default: 5m}
role rolling_upgrade variable rolling_upgrade_nodes: {type: raw, default: '{{ talos_nodes | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_reboot_mode: {type: str, default: default, choices: [default, powercycle]}
role rolling_upgrade variable rolling_upgrade_reboot_timeout: {type: raw, default: 20m}
role rolling_upgrade variable rolling_upgrade_refuse: {type: raw, default: []}
role rolling_upgrade variable rolling_upgrade_report: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_resume: {type: bool, default: true}
role rolling_upgrade variable rolling_upgrade_rollback: {type: bool, default: false}
role rolling_upgrade variable rolling_upgrade_rules: {type: list, default: []}
role rolling_upgrade variable rolling_upgrade_schematic: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_selector: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_skip: {type: raw, default: []}
role rolling_upgrade variable rolling_upgrade_skip_selector: {type: str, default: ''}
role rolling_upgrade variable rolling_upgrade_soak: {type: raw, default: 0}
role rolling_upgrade variable rolling_upgrade_stage: {type: raw, default: ''}
role rolling_upgrade variable rolling_upgrade_surge: {type: bool, default: false}
role rolling_upgrade variable rolling_upgrade_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_update_install_image: {type: bool, default: false}
role rolling_upgrade variable rolling_upgrade_version: {type: raw, default: '{{ talos_version | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_via: {type: raw, default: []}
role rolling_upgrade variable rolling_upgrade_wait_for_replacements: {type: bool, default: true}
role rolling_upgrade variable rolling_upgrade_window: {type: dict, default: {}}
role upgrade_cluster: {}
role upgrade_cluster variable upgrade_cluster_accept: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_confirm: {type: bool, default: false}
role upgrade_cluster variable upgrade_cluster_connect_timeout: {type: raw, default: 1m}
role upgrade_cluster variable upgrade_cluster_context: {type: str, default: '{{ talos_context | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role upgrade_cluster variable upgrade_cluster_gates: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_kubernetes_version: {type: raw, default: '{{ kubernetes_version | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_kubernetes_via: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_lock_duration: {type: raw, default: 2m}
role upgrade_cluster variable upgrade_cluster_lock_wait: {type: raw, default: 5m}
role upgrade_cluster variable upgrade_cluster_refuse: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_skip: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_talos_version: {type: raw, default: '{{ talos_version | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_talos_via: {type: raw, default: []}
role upgrade_cluster variable upgrade_cluster_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role upgrade_kubernetes: {}
role upgrade_kubernetes variable upgrade_kubernetes_accept: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_batch_size: {type: raw, default: 1}
role upgrade_kubernetes variable upgrade_kubernetes_component_timeout: {type: raw, default: 5m}
role upgrade_kubernetes variable upgrade_kubernetes_confirm: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_connect_timeout: {type: raw, default: 1m}
role upgrade_kubernetes variable upgrade_kubernetes_context: {type: str, default: '{{ talos_context | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_delete_options: {type: dict, default: {}}
role upgrade_kubernetes variable upgrade_kubernetes_drain: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_endpoints: {type: raw, default: '{{ talos_endpoints | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_gates: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_health_timeout: {type: raw, default: 10m}
role upgrade_kubernetes variable upgrade_kubernetes_keep_available: {type: bool, default: true}
role upgrade_kubernetes variable upgrade_kubernetes_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_lock_duration: {type: raw, default: 2m}
role upgrade_kubernetes variable upgrade_kubernetes_lock_token: {type: str, default: ''}
role upgrade_kubernetes variable upgrade_kubernetes_lock_wait: {type: raw, default: 5m}
role upgrade_kubernetes variable upgrade_kubernetes_manifests: {type: str, default: talos, choices: [talos, all, none]}
role upgrade_kubernetes variable upgrade_kubernetes_pin: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_prune: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_refuse: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_rules: {type: list, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_skip: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_soak: {type: raw, default: 0}
role upgrade_kubernetes variable upgrade_kubernetes_surge: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_take_over: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_timeout: {type: raw, default: 24h}
role upgrade_kubernetes variable upgrade_kubernetes_version: {type: raw, default: '{{ kubernetes_version | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_via: {type: raw, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_wait_for_replacements: {type: bool, default: true}
run replace_node_target.address: {}
run replace_node_target.name: {}
run replace_node_target.role: {}
run roll_wave.action: {}
run roll_wave.boot_ids: {}
run roll_wave.images: {}
run roll_wave.nodes: {}
run roll_wave.unfinished: {}
run roll_wave.version: {}
run stats.rolling_reboot.done: {}
run stats.rolling_reboot.failed: {}
run stats.rolling_reboot.outcome: {}
run stats.rolling_reboot.reason: {}
run stats.rolling_reboot.remaining: {}
run stats.rolling_reboot.rolled_back: {}
run stats.rolling_reboot.seconds: {}
run stats.rolling_reboot.unchanged: {}
run stats.rolling_reboot.versions: {}
run stats.rolling_upgrade.done: {}
run stats.rolling_upgrade.failed: {}
run stats.rolling_upgrade.outcome: {}
run stats.rolling_upgrade.reason: {}
run stats.rolling_upgrade.remaining: {}
run stats.rolling_upgrade.rolled_back: {}
run stats.rolling_upgrade.seconds: {}
run stats.rolling_upgrade.unchanged: {}
run stats.rolling_upgrade.versions: {}
run stats.upgrade_kubernetes.changed: {}
run stats.upgrade_kubernetes.from_version: {}
run stats.upgrade_kubernetes.version: {}
