# What release 0.2.0 adds to the promises. Never edit a line.
code access_not_written: {}
code bootstrap_unsafe: {}
code ca_rotation_unfinished: {}
code certificate_expiring: {}
code config_deferred: {}
code config_incompatible: {}
code config_not_restored: {}
code config_postponed: {}
code config_unusable: {}
code config_wrong_node: {}
code credentials_incompatible: {}
code credentials_to_reissue: {}
code decryption_failed: {}
code encryption_failed: {}
code endpoint_change: {}
code etcd_downgrade: {}
code etcd_patch_needed: {}
code etcd_patch_planned: {}
code even_voters: {}
code eviction_refused: {}
code extension_unavailable: {}
code extensions_not_described: {}
code factory_unavailable: {}
code folder_changed: {}
code folder_exists: {}
code host_not_a_node: {}
code hosts_differ: {}
code identity_change: {}
code install_disk_unsafe: {}
code install_failed: {}
code install_image_overridden: {}
code install_pending: {}
code install_unverified: {}
code kernel_args_lost: {}
code kubernetes_overridden: {}
code lifecycle_unavailable: {}
code machine_foreign: {}
code machine_silent: {}
code machine_token_gap: {}
code machine_without_node: {}
code node_not_described: {}
code node_renamed: {}
code node_still_off: {}
code node_still_on: {}
code not_adopted: {}
code not_converged: {}
code notification_failed: {}
code pods_not_restarted: {}
code pods_restart: {}
code report_not_written: {}
code resource_kind_unknown: {}
code rotation_impossible: {}
code rotation_out_of_order: {}
code rotation_resumed: {}
code schematic_unknown: {}
code secrets_missing: {}
code secrets_not_kept: {}
code secrets_unencrypted: {}
code secrets_unreadable: {}
code selector_matches_nothing: {}
code shutdown_step_skipped: {}
code silence_failed: {}
code stage_unsupported: {}
code stale_image: {}
code stale_operation: {}
code storage_node_remains: {}
code support_bundle_incomplete: {}
code talos_version_skew: {}
code talosconfig_conflict: {}
code terraform_failed: {}
code unknown_variable: {}
code upgrade_note: {}
code vault_id_assumed: {}
code volume_rebuilding: {}
code volume_unreadable: {}
code window_too_short: {}
code workload_not_recovered: {}
code wrong_cluster: {}
fact adopt_result: {}
fact roll_failure: {}
fact shutdown_cluster_result: {}
fact start_cluster_result: {}
fact status_result: {}
inventory option cluster_name: {type: str}
module alertmanager_silence: {}
module alertmanager_silence option accept: {type: list, elements: str}
module alertmanager_silence option addresses: {type: dict}
module alertmanager_silence option ca_cert: {type: path}
module alertmanager_silence option cluster: {type: str, required: true}
module alertmanager_silence option duration: {type: str, default: 10m}
module alertmanager_silence option headers: {type: dict}
module alertmanager_silence option keep_renewed: {type: bool, default: false}
module alertmanager_silence option labels: {type: list, elements: str, default: [node]}
module alertmanager_silence option matchers: {type: dict}
module alertmanager_silence option nodes: {type: list, elements: str, aliases: [node]}
module alertmanager_silence option refuse: {type: list, elements: str}
module alertmanager_silence option timeout: {type: str, default: 30s}
module alertmanager_silence option url: {type: str, required: true}
module alertmanager_silence result changed: {type: bool}
module alertmanager_silence result findings: {type: list, elements: dict}
module alertmanager_silence result findings.code: {type: str}
module alertmanager_silence result findings.message: {type: str}
module alertmanager_silence result findings.node: {type: str}
module alertmanager_silence result findings.object: {type: str}
module alertmanager_silence result findings.remedy: {type: str}
module alertmanager_silence result findings.severity: {type: str}
module alertmanager_silence result msg: {type: str}
module alertmanager_silence result reason: {type: str}
module alertmanager_silence result silence_ids: {type: list, elements: str}
module alertmanager_silence result steps: {type: list, elements: dict}
module alertmanager_silence result steps.action: {type: str}
module alertmanager_silence result steps.node: {type: str}
module alertmanager_silence result steps.seconds: {type: float}
module alertmanager_silence result steps.started: {type: str}
module k8s_drain_forecast option cluster_data: {type: raw}
module k8s_drain_forecast option cluster_dir: {type: path}
module k8s_drain_forecast option cluster_name: {type: str}
module k8s_maintenance_lock option cluster_data: {type: raw}
module k8s_maintenance_lock option cluster_dir: {type: path}
module k8s_maintenance_lock option cluster_name: {type: str}
module k8s_maintenance_lock option keep_renewed: {type: bool, default: false}
module k8s_node option cluster_data: {type: raw}
module k8s_node option cluster_dir: {type: path}
module k8s_node option cluster_name: {type: str}
module k8s_safe_drain option cluster_data: {type: raw}
module k8s_safe_drain option cluster_dir: {type: path}
module k8s_safe_drain option cluster_name: {type: str}
module maintenance_report option accept: {type: list, elements: str}
module maintenance_report option refuse: {type: list, elements: str}
module maintenance_report option status: {type: dict}
module maintenance_report result files: {type: dict}
module maintenance_report result files.html: {type: str}
module maintenance_report result files.json: {type: str}
module maintenance_window option expected: {type: str, default: "0"}
module maintenance_window option finish_waves: {type: bool, default: false}
module maintenance_window option soak: {type: str, default: "0"}
module maintenance_window option wave_starts: {type: list, elements: str}
module maintenance_window result next_start: {type: str}
module maintenance_window result start: {type: bool}
module maintenance_window result wave_starts: {type: list, elements: str}
module roll_notify: {}
module roll_notify option ca_cert: {type: path}
module roll_notify option cluster: {type: str}
module roll_notify option event: {type: str, required: true, choices: [start, wave, pause, failure, end]}
module roll_notify option events: {type: list, elements: str, default: [start, wave, pause, failure, end], choices: [start, wave, pause, failure, end]}
module roll_notify option format: {type: str, default: json, choices: [json, slack]}
module roll_notify option headers: {type: dict}
module roll_notify option message: {type: str}
module roll_notify option nodes: {type: list, elements: str, aliases: [node]}
module roll_notify option operation: {type: str, required: true}
module roll_notify option reason: {type: str}
module roll_notify option target: {type: str}
module roll_notify option timeout: {type: str, default: 5s}
module roll_notify option url: {type: str, required: true}
module roll_notify option wave: {type: int}
module roll_notify option waves: {type: int}
module roll_notify result changed: {type: bool}
module roll_notify result findings: {type: list, elements: dict}
module roll_notify result findings.code: {type: str}
module roll_notify result findings.message: {type: str}
module roll_notify result findings.node: {type: str}
module roll_notify result findings.object: {type: str}
module roll_notify result findings.remedy: {type: str}
module roll_notify result findings.severity: {type: str}
module roll_notify result msg: {type: str}
module roll_notify result reason: {type: str}
module roll_notify result sent: {type: bool}
module roll_notify result steps: {type: list, elements: dict}
module roll_notify result steps.action: {type: str}
module roll_notify result steps.node: {type: str}
module roll_notify result steps.seconds: {type: float}
module roll_notify result steps.started: {type: str}
module roll_report option cluster_data: {type: raw}
module roll_report option cluster_dir: {type: path}
module roll_report option cluster_name: {type: str}
module roll_report option connect_timeout: {type: str}
module roll_report option context: {type: str, aliases: [talos_context]}
module roll_report option endpoints: {type: list, elements: str}
module roll_report option kube_context: {type: str}
module roll_report option kubeconfig: {type: path}
module roll_report option kubeconfig_content: {type: str}
module roll_report option latest_plan: {type: dict}
module roll_report option notes: {type: list, elements: raw}
module roll_report option outcome: {type: str, choices: [finished, paused, failed]}
module roll_report option replaces: {type: str}
module roll_report option talosconfig: {type: path}
module roll_report option talosconfig_content: {type: str}
module roll_report result failure: {type: dict}
module roll_report result failure.message: {type: str}
module roll_report result failure.nodes: {type: list, elements: str}
module roll_report result failure.reason: {type: str}
module roll_report result failure.report: {type: str}
module roll_report result failure.result: {type: dict}
module roll_report result files: {type: dict}
module roll_report result files.html: {type: str}
module roll_report result files.json: {type: str}
module roll_report result next: {type: list, elements: dict}
module roll_report result next.command: {type: str}
module roll_report result next.text: {type: str}
module roll_report result stats.unreachable: {type: list, elements: str}
module talos_adopt: {}
module talos_adopt group talos: {}
module talos_adopt option accept: {type: list, elements: str}
module talos_adopt option cluster_data: {type: raw}
module talos_adopt option cluster_dir: {type: path}
module talos_adopt option cluster_name: {type: str}
module talos_adopt option connect_timeout: {type: str}
module talos_adopt option context: {type: str, aliases: [talos_context]}
module talos_adopt option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_adopt option endpoints: {type: list, elements: str}
module talos_adopt option kube_context: {type: str}
module talos_adopt option kubeconfig: {type: path}
module talos_adopt option kubeconfig_content: {type: str}
module talos_adopt option refuse: {type: list, elements: str}
module talos_adopt option skip: {type: list, elements: str}
module talos_adopt option talosconfig: {type: path}
module talos_adopt option talosconfig_content: {type: str}
module talos_adopt option timeout: {type: str, default: 30m}
module talos_adopt option vault_id: {type: str}
module talos_adopt result changed: {type: bool}
module talos_adopt result cluster_dir: {type: str}
module talos_adopt result contract: {type: str}
module talos_adopt result encryption: {type: str}
module talos_adopt result files: {type: list, elements: str}
module talos_adopt result findings: {type: list, elements: dict}
module talos_adopt result findings.code: {type: str}
module talos_adopt result findings.message: {type: str}
module talos_adopt result findings.node: {type: str}
module talos_adopt result findings.object: {type: str}
module talos_adopt result findings.remedy: {type: str}
module talos_adopt result findings.severity: {type: str}
module talos_adopt result msg: {type: str}
module talos_adopt result reason: {type: str}
module talos_adopt result secrets: {type: str}
module talos_adopt result steps: {type: list, elements: dict}
module talos_adopt result steps.action: {type: str}
module talos_adopt result steps.node: {type: str}
module talos_adopt result steps.seconds: {type: float}
module talos_adopt result steps.started: {type: str}
module talos_adopt result table: {type: list, elements: str}
module talos_bootstrap: {}
module talos_bootstrap group talos: {}
module talos_bootstrap option accept: {type: list, elements: str}
module talos_bootstrap option cluster_data: {type: raw}
module talos_bootstrap option cluster_dir: {type: path}
module talos_bootstrap option cluster_name: {type: str}
module talos_bootstrap option connect_timeout: {type: str}
module talos_bootstrap option context: {type: str, aliases: [talos_context]}
module talos_bootstrap option endpoints: {type: list, elements: str}
module talos_bootstrap option kube_context: {type: str}
module talos_bootstrap option kubeconfig: {type: path}
module talos_bootstrap option kubeconfig_content: {type: str}
module talos_bootstrap option nodes: {type: list, elements: str, aliases: [node]}
module talos_bootstrap option refuse: {type: list, elements: str}
module talos_bootstrap option talosconfig: {type: path}
module talos_bootstrap option talosconfig_content: {type: str}
module talos_bootstrap option timeout: {type: str, default: 20m}
module talos_bootstrap option workers: {type: list, elements: str}
module talos_bootstrap result changed: {type: bool}
module talos_bootstrap result findings: {type: list, elements: dict}
module talos_bootstrap result findings.code: {type: str}
module talos_bootstrap result findings.message: {type: str}
module talos_bootstrap result findings.node: {type: str}
module talos_bootstrap result findings.object: {type: str}
module talos_bootstrap result findings.remedy: {type: str}
module talos_bootstrap result findings.severity: {type: str}
module talos_bootstrap result msg: {type: str}
module talos_bootstrap result node: {type: str}
module talos_bootstrap result reason: {type: str}
module talos_bootstrap result steps: {type: list, elements: dict}
module talos_bootstrap result steps.action: {type: str}
module talos_bootstrap result steps.node: {type: str}
module talos_bootstrap result steps.seconds: {type: float}
module talos_bootstrap result steps.started: {type: str}
module talos_cluster_plan: {}
module talos_cluster_plan group talos: {}
module talos_cluster_plan option accept: {type: list, elements: str}
module talos_cluster_plan option add: {type: list, elements: str}
module talos_cluster_plan option api: {type: str, default: auto, choices: [auto, lifecycle]}
module talos_cluster_plan option backup_dir: {type: path}
module talos_cluster_plan option batch_size: {type: str, default: "1"}
module talos_cluster_plan option canary: {type: bool, default: true}
module talos_cluster_plan option cert_fingerprints: {type: list, elements: str}
module talos_cluster_plan option cluster_data: {type: raw}
module talos_cluster_plan option cluster_dir: {type: path}
module talos_cluster_plan option cluster_name: {type: str}
module talos_cluster_plan option connect_timeout: {type: str}
module talos_cluster_plan option context: {type: str, aliases: [talos_context]}
module talos_cluster_plan option delete_options: {type: dict}
module talos_cluster_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_cluster_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_cluster_plan option delete_options.force: {type: bool, default: false}
module talos_cluster_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_cluster_plan option delete_options.terminate_grace_period: {type: int}
module talos_cluster_plan option delete_options.wait_sleep: {type: int}
module talos_cluster_plan option delete_options.wait_timeout: {type: str}
module talos_cluster_plan option digest: {type: str}
module talos_cluster_plan option drain: {type: bool, default: true}
module talos_cluster_plan option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_cluster_plan option endpoints: {type: list, elements: str}
module talos_cluster_plan option factory_ca: {type: str}
module talos_cluster_plan option factory_password: {type: str}
module talos_cluster_plan option factory_url: {type: str}
module talos_cluster_plan option factory_username: {type: str}
module talos_cluster_plan option join_timeout: {type: str, default: 20m}
module talos_cluster_plan option keep_available: {type: bool, default: true}
module talos_cluster_plan option kube_context: {type: str}
module talos_cluster_plan option kubeconfig: {type: path}
module talos_cluster_plan option kubeconfig_content: {type: str}
module talos_cluster_plan option kubernetes: {type: dict}
module talos_cluster_plan option kubernetes.batch_size: {type: str, default: "1"}
module talos_cluster_plan option kubernetes.component_timeout: {type: str, default: 5m}
module talos_cluster_plan option kubernetes.delete_options: {type: dict}
module talos_cluster_plan option kubernetes.delete_options.delete_emptydir_data: {type: bool}
module talos_cluster_plan option kubernetes.delete_options.disable_eviction: {type: bool, default: false}
module talos_cluster_plan option kubernetes.delete_options.force: {type: bool, default: false}
module talos_cluster_plan option kubernetes.delete_options.ignore_daemonsets: {type: bool}
module talos_cluster_plan option kubernetes.delete_options.terminate_grace_period: {type: int}
module talos_cluster_plan option kubernetes.delete_options.wait_sleep: {type: int}
module talos_cluster_plan option kubernetes.delete_options.wait_timeout: {type: str}
module talos_cluster_plan option kubernetes.drain: {type: bool, default: false}
module talos_cluster_plan option kubernetes.keep_available: {type: bool, default: true}
module talos_cluster_plan option kubernetes.manifests: {type: str, default: talos, choices: [talos, all, none]}
module talos_cluster_plan option kubernetes.owner: {type: str, default: talos_k8s_upgrade}
module talos_cluster_plan option kubernetes.pin: {type: bool, default: false}
module talos_cluster_plan option kubernetes.prune: {type: bool, default: false}
module talos_cluster_plan option kubernetes.rules: {type: list, elements: dict}
module talos_cluster_plan option kubernetes.rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_cluster_plan option kubernetes.rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_cluster_plan option kubernetes.rules.order: {type: int, default: 0}
module talos_cluster_plan option kubernetes.rules.selector: {type: str}
module talos_cluster_plan option kubernetes.surge: {type: bool, default: false}
module talos_cluster_plan option kubernetes.take_over: {type: list, elements: str}
module talos_cluster_plan option kubernetes.timeout: {type: str}
module talos_cluster_plan option kubernetes.version: {type: str}
module talos_cluster_plan option kubernetes.via: {type: list, elements: str}
module talos_cluster_plan option kubernetes.wait_for_replacements: {type: bool, default: true}
module talos_cluster_plan option machines: {type: dict}
module talos_cluster_plan option order: {type: list, elements: str}
module talos_cluster_plan option owner: {type: str, default: talos_maintenance}
module talos_cluster_plan option reboot_timeout: {type: str, default: 20m}
module talos_cluster_plan option refuse: {type: list, elements: str}
module talos_cluster_plan option removal: {type: dict}
module talos_cluster_plan option removal.delete_options: {type: dict}
module talos_cluster_plan option removal.delete_options.delete_emptydir_data: {type: bool}
module talos_cluster_plan option removal.delete_options.disable_eviction: {type: bool, default: false}
module talos_cluster_plan option removal.delete_options.force: {type: bool, default: false}
module talos_cluster_plan option removal.delete_options.ignore_daemonsets: {type: bool}
module talos_cluster_plan option removal.delete_options.terminate_grace_period: {type: int}
module talos_cluster_plan option removal.delete_options.wait_sleep: {type: int}
module talos_cluster_plan option removal.delete_options.wait_timeout: {type: str}
module talos_cluster_plan option removal.drain: {type: bool, default: true}
module talos_cluster_plan option removal.keep_available: {type: bool, default: true}
module talos_cluster_plan option removal.member_id: {type: raw}
module talos_cluster_plan option removal.owner: {type: str, default: talos_maintenance}
module talos_cluster_plan option removal.reboot: {type: bool, default: false}
module talos_cluster_plan option removal.reboot_timeout: {type: str, default: 20m}
module talos_cluster_plan option removal.rules: {type: list, elements: dict}
module talos_cluster_plan option removal.rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_cluster_plan option removal.rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_cluster_plan option removal.rules.order: {type: int, default: 0}
module talos_cluster_plan option removal.rules.selector: {type: str}
module talos_cluster_plan option removal.surge: {type: bool, default: false}
module talos_cluster_plan option removal.user_disks: {type: list, elements: str}
module talos_cluster_plan option removal.wait_for_replacements: {type: bool, default: true}
module talos_cluster_plan option removal.wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
module talos_cluster_plan option rules: {type: list, elements: dict}
module talos_cluster_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_cluster_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_cluster_plan option rules.order: {type: int, default: 0}
module talos_cluster_plan option rules.selector: {type: str}
module talos_cluster_plan option safety_net: {type: bool, default: true}
module talos_cluster_plan option settle_time: {type: str, default: 10s}
module talos_cluster_plan option skip: {type: list, elements: str}
module talos_cluster_plan option surge: {type: bool, default: false}
module talos_cluster_plan option talosconfig: {type: path}
module talos_cluster_plan option talosconfig_content: {type: str}
module talos_cluster_plan option terraform_allow: {type: list, elements: str}
module talos_cluster_plan option terraform_args: {type: list, elements: str}
module talos_cluster_plan option terraform_binary: {type: str, default: tofu}
module talos_cluster_plan option terraform_dir: {type: path}
module talos_cluster_plan option terraform_output: {type: str, default: talos_nodes}
module talos_cluster_plan option timeout: {type: str, default: 30m}
module talos_cluster_plan option track_drift: {type: bool, default: true}
module talos_cluster_plan option try_timeout: {type: str, default: 90s}
module talos_cluster_plan option vault_id: {type: str}
module talos_cluster_plan option via: {type: list, elements: str}
module talos_cluster_plan option wait_for_replacements: {type: bool, default: true}
module talos_cluster_plan result changed: {type: bool}
module talos_cluster_plan result cluster_dir: {type: str}
module talos_cluster_plan result configs: {type: list, elements: dict}
module talos_cluster_plan result configs.action: {type: str}
module talos_cluster_plan result configs.backup_file: {type: str}
module talos_cluster_plan result configs.changed: {type: bool}
module talos_cluster_plan result configs.changes: {type: list, elements: dict}
module talos_cluster_plan result configs.changes.action: {type: str}
module talos_cluster_plan result configs.changes.after: {type: str}
module talos_cluster_plan result configs.changes.before: {type: str}
module talos_cluster_plan result configs.changes.path: {type: str}
module talos_cluster_plan result configs.merge_back: {type: str}
module talos_cluster_plan result configs.mode: {type: str}
module talos_cluster_plan result configs.name: {type: str}
module talos_cluster_plan result configs.staged_backup_file: {type: str}
module talos_cluster_plan result configs.status: {type: str}
module talos_cluster_plan result digest: {type: str}
module talos_cluster_plan result endpoints: {type: list, elements: str}
module talos_cluster_plan result exclude: {type: list, elements: str}
module talos_cluster_plan result expected_seconds: {type: int}
module talos_cluster_plan result findings: {type: list, elements: dict}
module talos_cluster_plan result findings.code: {type: str}
module talos_cluster_plan result findings.message: {type: str}
module talos_cluster_plan result findings.node: {type: str}
module talos_cluster_plan result findings.object: {type: str}
module talos_cluster_plan result findings.remedy: {type: str}
module talos_cluster_plan result findings.severity: {type: str}
module talos_cluster_plan result hops: {type: list, elements: dict}
module talos_cluster_plan result hops.order: {type: list, elements: str}
module talos_cluster_plan result hops.version: {type: str}
module talos_cluster_plan result hops.waves: {type: list, elements: dict}
module talos_cluster_plan result hops.waves.accept: {type: list, elements: str}
module talos_cluster_plan result hops.waves.action: {type: str}
module talos_cluster_plan result hops.waves.boot_ids: {type: dict}
module talos_cluster_plan result hops.waves.canary: {type: bool}
module talos_cluster_plan result hops.waves.expected_seconds: {type: int}
module talos_cluster_plan result hops.waves.images: {type: dict}
module talos_cluster_plan result hops.waves.next_images: {type: dict}
module talos_cluster_plan result hops.waves.nodes: {type: list, elements: str}
module talos_cluster_plan result hops.waves.number: {type: int}
module talos_cluster_plan result hops.waves.of: {type: int}
module talos_cluster_plan result hops.waves.options: {type: dict}
module talos_cluster_plan result hops.waves.reboots: {type: bool}
module talos_cluster_plan result hops.waves.replan: {type: bool}
module talos_cluster_plan result hops.waves.role: {type: str}
module talos_cluster_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_cluster_plan result hops.waves.version: {type: str}
module talos_cluster_plan result images: {type: dict}
module talos_cluster_plan result limits: {type: list, elements: str}
module talos_cluster_plan result machines: {type: dict}
module talos_cluster_plan result msg: {type: str}
module talos_cluster_plan result new_cluster: {type: bool}
module talos_cluster_plan result nodes: {type: list, elements: dict}
module talos_cluster_plan result nodes.action: {type: str}
module talos_cluster_plan result nodes.address: {type: str}
module talos_cluster_plan result nodes.diagnosis: {type: dict}
module talos_cluster_plan result nodes.diagnosis.address: {type: str}
module talos_cluster_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_cluster_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_cluster_plan result nodes.diagnosis.events.kind: {type: str}
module talos_cluster_plan result nodes.diagnosis.events.message: {type: str}
module talos_cluster_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_cluster_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_cluster_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_cluster_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_cluster_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_cluster_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_cluster_plan result nodes.diagnosis.reachable: {type: bool}
module talos_cluster_plan result nodes.diagnosis.ready: {type: bool}
module talos_cluster_plan result nodes.diagnosis.stage: {type: str}
module talos_cluster_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_cluster_plan result nodes.from: {type: str}
module talos_cluster_plan result nodes.image: {type: str}
module talos_cluster_plan result nodes.name: {type: str}
module talos_cluster_plan result nodes.role: {type: str}
module talos_cluster_plan result nodes.schematic: {type: str}
module talos_cluster_plan result nodes.status: {type: str}
module talos_cluster_plan result nodes.to: {type: str}
module talos_cluster_plan result nodes.version: {type: str}
module talos_cluster_plan result open_operation: {type: str}
module talos_cluster_plan result open_target: {type: str}
module talos_cluster_plan result operation: {type: str}
module talos_cluster_plan result pending: {type: bool}
module talos_cluster_plan result reason: {type: str}
module talos_cluster_plan result removals: {type: dict}
module talos_cluster_plan result removals.node: {type: str}
module talos_cluster_plan result removals.snapshot: {type: bool}
module talos_cluster_plan result skipped: {type: list, elements: str}
module talos_cluster_plan result start_accept: {type: list, elements: str}
module talos_cluster_plan result start_exclude: {type: list, elements: str}
module talos_cluster_plan result steps: {type: list, elements: dict}
module talos_cluster_plan result steps.action: {type: str}
module talos_cluster_plan result steps.node: {type: str}
module talos_cluster_plan result steps.seconds: {type: float}
module talos_cluster_plan result steps.started: {type: str}
module talos_cluster_plan result table: {type: list, elements: str}
module talos_cluster_plan result target: {type: str}
module talos_cluster_plan result unfinished: {type: list, elements: str}
module talos_cluster_plan result wave_count: {type: int}
module talos_cluster_plan result wipes: {type: list, elements: str}
module talos_cluster_plan result without_cni: {type: bool}
module talos_config option baseline_only: {type: bool, default: false}
module talos_config option batch_size: {type: str, default: "1"}
module talos_config option cluster_data: {type: raw}
module talos_config option cluster_dir: {type: path}
module talos_config option cluster_name: {type: str}
module talos_config option controlplane: {type: path}
module talos_config option controlplane_patches: {type: list, elements: raw}
module talos_config option drain_only: {type: bool, default: false}
module talos_config option hosts: {type: dict}
module talos_config option hosts.controlplane: {type: path}
module talos_config option hosts.controlplane_patches: {type: list, elements: raw}
module talos_config option hosts.node_configs: {type: dict}
module talos_config option hosts.node_patches: {type: dict}
module talos_config option hosts.patches: {type: list, elements: raw, aliases: [patch]}
module talos_config option hosts.worker: {type: path}
module talos_config option hosts.worker_patches: {type: list, elements: raw}
module talos_config option node_configs: {type: dict}
module talos_config option node_patches: {type: dict}
module talos_config option release_cordon: {type: bool, default: false}
module talos_config option worker: {type: path}
module talos_config option worker_patches: {type: list, elements: raw}
module talos_config result back_at: {type: str}
module talos_config result nodes.action: {type: str}
module talos_config result nodes.status: {type: str}
module talos_config_info option cluster_data: {type: raw}
module talos_config_info option cluster_dir: {type: path}
module talos_config_info option cluster_name: {type: str}
module talos_config_info result nodes.saved_config: {type: str}
module talos_config_plan: {}
module talos_config_plan group talos: {}
module talos_config_plan option accept: {type: list, elements: str}
module talos_config_plan option backup_dir: {type: path}
module talos_config_plan option batch_size: {type: str, default: "1"}
module talos_config_plan option canary: {type: bool, default: true}
module talos_config_plan option canary_node: {type: str}
module talos_config_plan option cluster_data: {type: raw}
module talos_config_plan option cluster_dir: {type: path}
module talos_config_plan option cluster_name: {type: str}
module talos_config_plan option connect_timeout: {type: str}
module talos_config_plan option context: {type: str, aliases: [talos_context]}
module talos_config_plan option controlplane: {type: path}
module talos_config_plan option controlplane_patches: {type: list, elements: raw}
module talos_config_plan option delete_options: {type: dict}
module talos_config_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_config_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_config_plan option delete_options.force: {type: bool, default: false}
module talos_config_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_config_plan option delete_options.terminate_grace_period: {type: int}
module talos_config_plan option delete_options.wait_sleep: {type: int}
module talos_config_plan option delete_options.wait_timeout: {type: str}
module talos_config_plan option drain: {type: bool, default: true}
module talos_config_plan option endpoints: {type: list, elements: str}
module talos_config_plan option hosts: {type: dict}
module talos_config_plan option hosts.controlplane: {type: path}
module talos_config_plan option hosts.controlplane_patches: {type: list, elements: raw}
module talos_config_plan option hosts.node_configs: {type: dict}
module talos_config_plan option hosts.node_patches: {type: dict}
module talos_config_plan option hosts.patches: {type: list, elements: raw, aliases: [patch]}
module talos_config_plan option hosts.worker: {type: path}
module talos_config_plan option hosts.worker_patches: {type: list, elements: raw}
module talos_config_plan option keep_available: {type: bool, default: true}
module talos_config_plan option kube_context: {type: str}
module talos_config_plan option kubeconfig: {type: path}
module talos_config_plan option kubeconfig_content: {type: str}
module talos_config_plan option mode: {type: str, default: auto, choices: [auto, no_reboot, no-reboot, reboot, staged, try]}
module talos_config_plan option node_configs: {type: dict}
module talos_config_plan option node_patches: {type: dict}
module talos_config_plan option nodes: {type: list, elements: raw, aliases: [node]}
module talos_config_plan option order: {type: list, elements: str}
module talos_config_plan option owner: {type: str, default: talos_maintenance}
module talos_config_plan option patches: {type: list, elements: raw, aliases: [patch]}
module talos_config_plan option reboot_timeout: {type: str, default: 20m}
module talos_config_plan option refuse: {type: list, elements: str}
module talos_config_plan option rules: {type: list, elements: dict}
module talos_config_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_config_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_config_plan option rules.order: {type: int, default: 0}
module talos_config_plan option rules.selector: {type: str}
module talos_config_plan option safety_net: {type: bool, default: true}
module talos_config_plan option selector: {type: str}
module talos_config_plan option settle_time: {type: str, default: 10s}
module talos_config_plan option skip: {type: list, elements: str}
module talos_config_plan option skip_selector: {type: str}
module talos_config_plan option surge: {type: bool, default: false}
module talos_config_plan option talosconfig: {type: path}
module talos_config_plan option talosconfig_content: {type: str}
module talos_config_plan option timeout: {type: str, default: 30m}
module talos_config_plan option track_drift: {type: bool, default: true}
module talos_config_plan option try_timeout: {type: str, default: 90s}
module talos_config_plan option wait_for_replacements: {type: bool, default: true}
module talos_config_plan option worker: {type: path}
module talos_config_plan option worker_patches: {type: list, elements: raw}
module talos_config_plan result changed: {type: bool}
module talos_config_plan result endpoints: {type: list, elements: str}
module talos_config_plan result exclude: {type: list, elements: str}
module talos_config_plan result expected_seconds: {type: int}
module talos_config_plan result findings: {type: list, elements: dict}
module talos_config_plan result findings.code: {type: str}
module talos_config_plan result findings.message: {type: str}
module talos_config_plan result findings.node: {type: str}
module talos_config_plan result findings.object: {type: str}
module talos_config_plan result findings.remedy: {type: str}
module talos_config_plan result findings.severity: {type: str}
module talos_config_plan result hops: {type: list, elements: dict}
module talos_config_plan result hops.order: {type: list, elements: str}
module talos_config_plan result hops.version: {type: str}
module talos_config_plan result hops.waves: {type: list, elements: dict}
module talos_config_plan result hops.waves.accept: {type: list, elements: str}
module talos_config_plan result hops.waves.action: {type: str}
module talos_config_plan result hops.waves.boot_ids: {type: dict}
module talos_config_plan result hops.waves.canary: {type: bool}
module talos_config_plan result hops.waves.expected_seconds: {type: int}
module talos_config_plan result hops.waves.images: {type: dict}
module talos_config_plan result hops.waves.next_images: {type: dict}
module talos_config_plan result hops.waves.nodes: {type: list, elements: str}
module talos_config_plan result hops.waves.number: {type: int}
module talos_config_plan result hops.waves.of: {type: int}
module talos_config_plan result hops.waves.options: {type: dict}
module talos_config_plan result hops.waves.reboots: {type: bool}
module talos_config_plan result hops.waves.replan: {type: bool}
module talos_config_plan result hops.waves.role: {type: str}
module talos_config_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_config_plan result hops.waves.version: {type: str}
module talos_config_plan result images: {type: dict}
module talos_config_plan result limits: {type: list, elements: str}
module talos_config_plan result msg: {type: str}
module talos_config_plan result nodes: {type: list, elements: dict}
module talos_config_plan result nodes.action: {type: str}
module talos_config_plan result nodes.address: {type: str}
module talos_config_plan result nodes.diagnosis: {type: dict}
module talos_config_plan result nodes.diagnosis.address: {type: str}
module talos_config_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_config_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_config_plan result nodes.diagnosis.events.kind: {type: str}
module talos_config_plan result nodes.diagnosis.events.message: {type: str}
module talos_config_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_config_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_config_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_config_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_config_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_config_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_config_plan result nodes.diagnosis.reachable: {type: bool}
module talos_config_plan result nodes.diagnosis.ready: {type: bool}
module talos_config_plan result nodes.diagnosis.stage: {type: str}
module talos_config_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_config_plan result nodes.from: {type: str}
module talos_config_plan result nodes.image: {type: str}
module talos_config_plan result nodes.name: {type: str}
module talos_config_plan result nodes.role: {type: str}
module talos_config_plan result nodes.schematic: {type: str}
module talos_config_plan result nodes.status: {type: str}
module talos_config_plan result nodes.to: {type: str}
module talos_config_plan result nodes.version: {type: str}
module talos_config_plan result open_operation: {type: str}
module talos_config_plan result open_target: {type: str}
module talos_config_plan result operation: {type: str}
module talos_config_plan result pending: {type: bool}
module talos_config_plan result reason: {type: str}
module talos_config_plan result skipped: {type: list, elements: str}
module talos_config_plan result start_accept: {type: list, elements: str}
module talos_config_plan result start_exclude: {type: list, elements: str}
module talos_config_plan result steps: {type: list, elements: dict}
module talos_config_plan result steps.action: {type: str}
module talos_config_plan result steps.node: {type: str}
module talos_config_plan result steps.seconds: {type: float}
module talos_config_plan result steps.started: {type: str}
module talos_config_plan result table: {type: list, elements: str}
module talos_config_plan result target: {type: str}
module talos_config_plan result unfinished: {type: list, elements: str}
module talos_config_plan result wave_count: {type: int}
module talos_config_render: {}
module talos_config_render option accept: {type: list, elements: str}
module talos_config_render option cluster_data: {type: raw}
module talos_config_render option cluster_dir: {type: path}
module talos_config_render option dest: {type: path}
module talos_config_render option only: {type: list, elements: str}
module talos_config_render option refuse: {type: list, elements: str}
module talos_config_render option secrets: {type: path}
module talos_config_render option timeout: {type: str, default: 10m}
module talos_config_render result changed: {type: bool}
module talos_config_render result files: {type: dict}
module talos_config_render result findings: {type: list, elements: dict}
module talos_config_render result findings.code: {type: str}
module talos_config_render result findings.message: {type: str}
module talos_config_render result findings.node: {type: str}
module talos_config_render result findings.object: {type: str}
module talos_config_render result findings.remedy: {type: str}
module talos_config_render result findings.severity: {type: str}
module talos_config_render result msg: {type: str}
module talos_config_render result reason: {type: str}
module talos_config_render result steps: {type: list, elements: dict}
module talos_config_render result steps.action: {type: str}
module talos_config_render result steps.node: {type: str}
module talos_config_render result steps.seconds: {type: float}
module talos_config_render result steps.started: {type: str}
module talos_config_render result written: {type: list, elements: str}
module talos_config_restore: {}
module talos_config_restore group talos: {}
module talos_config_restore option accept: {type: list, elements: str}
module talos_config_restore option backup_dir: {type: path}
module talos_config_restore option cluster_data: {type: raw}
module talos_config_restore option cluster_dir: {type: path}
module talos_config_restore option cluster_name: {type: str}
module talos_config_restore option connect_timeout: {type: str}
module talos_config_restore option context: {type: str, aliases: [talos_context]}
module talos_config_restore option controlplane: {type: path}
module talos_config_restore option controlplane_patches: {type: list, elements: raw}
module talos_config_restore option delete_options: {type: dict}
module talos_config_restore option delete_options.delete_emptydir_data: {type: bool}
module talos_config_restore option delete_options.disable_eviction: {type: bool, default: false}
module talos_config_restore option delete_options.force: {type: bool, default: false}
module talos_config_restore option delete_options.ignore_daemonsets: {type: bool}
module talos_config_restore option delete_options.terminate_grace_period: {type: int}
module talos_config_restore option delete_options.wait_sleep: {type: int}
module talos_config_restore option delete_options.wait_timeout: {type: str}
module talos_config_restore option drain: {type: bool, default: true}
module talos_config_restore option endpoints: {type: list, elements: str}
module talos_config_restore option hosts: {type: dict}
module talos_config_restore option hosts.controlplane: {type: path}
module talos_config_restore option hosts.controlplane_patches: {type: list, elements: raw}
module talos_config_restore option hosts.node_configs: {type: dict}
module talos_config_restore option hosts.node_patches: {type: dict}
module talos_config_restore option hosts.patches: {type: list, elements: raw, aliases: [patch]}
module talos_config_restore option hosts.worker: {type: path}
module talos_config_restore option hosts.worker_patches: {type: list, elements: raw}
module talos_config_restore option keep_available: {type: bool, default: true}
module talos_config_restore option kube_context: {type: str}
module talos_config_restore option kubeconfig: {type: path}
module talos_config_restore option kubeconfig_content: {type: str}
module talos_config_restore option lock_duration: {type: str, default: 2m}
module talos_config_restore option lock_token: {type: str}
module talos_config_restore option lock_wait: {type: str}
module talos_config_restore option mode: {type: str, default: auto, choices: [auto, no_reboot, no-reboot, reboot, staged, try]}
module talos_config_restore option node_configs: {type: dict}
module talos_config_restore option node_patches: {type: dict}
module talos_config_restore option owner: {type: str, default: talos_maintenance}
module talos_config_restore option patches: {type: list, elements: raw, aliases: [patch]}
module talos_config_restore option previous: {type: list, elements: dict, required: true}
module talos_config_restore option reboot_timeout: {type: str, default: 20m}
module talos_config_restore option refuse: {type: list, elements: str}
module talos_config_restore option rules: {type: list, elements: dict}
module talos_config_restore option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_config_restore option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_config_restore option rules.order: {type: int, default: 0}
module talos_config_restore option rules.selector: {type: str}
module talos_config_restore option safety_net: {type: bool, default: true}
module talos_config_restore option settle_time: {type: str, default: 10s}
module talos_config_restore option surge: {type: bool, default: false}
module talos_config_restore option talosconfig: {type: path}
module talos_config_restore option talosconfig_content: {type: str}
module talos_config_restore option timeout: {type: str, default: 24h}
module talos_config_restore option track_drift: {type: bool, default: true}
module talos_config_restore option try_timeout: {type: str, default: 90s}
module talos_config_restore option uncordon: {type: bool, default: true}
module talos_config_restore option wait_for_replacements: {type: bool, default: true}
module talos_config_restore option worker: {type: path}
module talos_config_restore option worker_patches: {type: list, elements: raw}
module talos_config_restore result changed: {type: bool}
module talos_config_restore result findings: {type: list, elements: dict}
module talos_config_restore result findings.code: {type: str}
module talos_config_restore result findings.message: {type: str}
module talos_config_restore result findings.node: {type: str}
module talos_config_restore result findings.object: {type: str}
module talos_config_restore result findings.remedy: {type: str}
module talos_config_restore result findings.severity: {type: str}
module talos_config_restore result msg: {type: str}
module talos_config_restore result nodes: {type: list, elements: dict}
module talos_config_restore result nodes.action: {type: str}
module talos_config_restore result nodes.backup_file: {type: str}
module talos_config_restore result nodes.changed: {type: bool}
module talos_config_restore result nodes.changes: {type: list, elements: dict}
module talos_config_restore result nodes.changes.action: {type: str}
module talos_config_restore result nodes.changes.after: {type: str}
module talos_config_restore result nodes.changes.before: {type: str}
module talos_config_restore result nodes.changes.path: {type: str}
module talos_config_restore result nodes.merge_back: {type: str}
module talos_config_restore result nodes.mode: {type: str}
module talos_config_restore result nodes.name: {type: str}
module talos_config_restore result nodes.staged_backup_file: {type: str}
module talos_config_restore result nodes.status: {type: str}
module talos_config_restore result reason: {type: str}
module talos_config_restore result restored: {type: list, elements: str}
module talos_config_restore result steps: {type: list, elements: dict}
module talos_config_restore result steps.action: {type: str}
module talos_config_restore result steps.node: {type: str}
module talos_config_restore result steps.seconds: {type: float}
module talos_config_restore result steps.started: {type: str}
module talos_config_validate option previous: {type: path}
module talos_converge: {}
module talos_converge group talos: {}
module talos_converge option accept: {type: list, elements: str}
module talos_converge option add: {type: list, elements: str}
module talos_converge option api: {type: str, default: auto, choices: [auto, lifecycle]}
module talos_converge option backup_dir: {type: path}
module talos_converge option batch_size: {type: str, default: 100%}
module talos_converge option cert_fingerprints: {type: list, elements: str}
module talos_converge option cluster_data: {type: raw}
module talos_converge option cluster_dir: {type: path}
module talos_converge option cluster_name: {type: str}
module talos_converge option connect_timeout: {type: str}
module talos_converge option context: {type: str, aliases: [talos_context]}
module talos_converge option delete_options: {type: dict}
module talos_converge option delete_options.delete_emptydir_data: {type: bool}
module talos_converge option delete_options.disable_eviction: {type: bool, default: false}
module talos_converge option delete_options.force: {type: bool, default: false}
module talos_converge option delete_options.ignore_daemonsets: {type: bool}
module talos_converge option delete_options.terminate_grace_period: {type: int}
module talos_converge option delete_options.wait_sleep: {type: int}
module talos_converge option delete_options.wait_timeout: {type: str}
module talos_converge option digest: {type: str}
module talos_converge option drain: {type: bool, default: true}
module talos_converge option drain_only: {type: bool, default: false}
module talos_converge option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_converge option endpoints: {type: list, elements: str}
module talos_converge option factory_ca: {type: str}
module talos_converge option factory_password: {type: str}
module talos_converge option factory_url: {type: str}
module talos_converge option factory_username: {type: str}
module talos_converge option images: {type: dict}
module talos_converge option join_timeout: {type: str, default: 20m}
module talos_converge option keep_available: {type: bool, default: true}
module talos_converge option kube_context: {type: str}
module talos_converge option kubeconfig: {type: path}
module talos_converge option kubeconfig_content: {type: str}
module talos_converge option lock_duration: {type: str, default: 2m}
module talos_converge option lock_token: {type: str}
module talos_converge option lock_wait: {type: str}
module talos_converge option machines: {type: dict}
module talos_converge option new_cluster: {type: bool, default: false}
module talos_converge option owner: {type: str, default: talos_maintenance}
module talos_converge option previous: {type: list, elements: dict}
module talos_converge option reboot_mode: {type: str, default: default, choices: [default, powercycle]}
module talos_converge option reboot_timeout: {type: str, default: 20m}
module talos_converge option refuse: {type: list, elements: str}
module talos_converge option rules: {type: list, elements: dict}
module talos_converge option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_converge option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_converge option rules.order: {type: int, default: 0}
module talos_converge option rules.selector: {type: str}
module talos_converge option safety_net: {type: bool, default: true}
module talos_converge option settle_time: {type: str, default: 10s}
module talos_converge option skip: {type: list, elements: str}
module talos_converge option stage: {type: bool}
module talos_converge option step: {type: str, required: true, choices: [make, create, forget, join, upgrade, configure, release, destroy, restore, finish, access]}
module talos_converge option surge: {type: bool, default: false}
module talos_converge option talosconfig: {type: path}
module talos_converge option talosconfig_content: {type: str}
module talos_converge option targets: {type: list, elements: str}
module talos_converge option terraform_allow: {type: list, elements: str}
module talos_converge option terraform_args: {type: list, elements: str}
module talos_converge option terraform_binary: {type: str, default: tofu}
module talos_converge option terraform_dir: {type: path}
module talos_converge option terraform_output: {type: str, default: talos_nodes}
module talos_converge option timeout: {type: str, default: 24h}
module talos_converge option track_drift: {type: bool, default: true}
module talos_converge option try_timeout: {type: str, default: 90s}
module talos_converge option uncordon: {type: bool, default: true}
module talos_converge option vault_id: {type: str}
module talos_converge option version: {type: str}
module talos_converge option wait_for_replacements: {type: bool, default: true}
module talos_converge result back_at: {type: str}
module talos_converge result changed: {type: bool}
module talos_converge result configs: {type: list, elements: dict}
module talos_converge result configs.action: {type: str}
module talos_converge result configs.backup_file: {type: str}
module talos_converge result configs.changed: {type: bool}
module talos_converge result configs.changes: {type: list, elements: dict}
module talos_converge result configs.changes.action: {type: str}
module talos_converge result configs.changes.after: {type: str}
module talos_converge result configs.changes.before: {type: str}
module talos_converge result configs.changes.path: {type: str}
module talos_converge result configs.merge_back: {type: str}
module talos_converge result configs.mode: {type: str}
module talos_converge result configs.name: {type: str}
module talos_converge result configs.staged_backup_file: {type: str}
module talos_converge result configs.status: {type: str}
module talos_converge result findings: {type: list, elements: dict}
module talos_converge result findings.code: {type: str}
module talos_converge result findings.message: {type: str}
module talos_converge result findings.node: {type: str}
module talos_converge result findings.object: {type: str}
module talos_converge result findings.remedy: {type: str}
module talos_converge result findings.severity: {type: str}
module talos_converge result msg: {type: str}
module talos_converge result nodes: {type: list, elements: dict}
module talos_converge result nodes.action: {type: str}
module talos_converge result nodes.address: {type: str}
module talos_converge result nodes.diagnosis: {type: dict}
module talos_converge result nodes.diagnosis.address: {type: str}
module talos_converge result nodes.diagnosis.errors: {type: list, elements: str}
module talos_converge result nodes.diagnosis.events: {type: list, elements: dict}
module talos_converge result nodes.diagnosis.events.kind: {type: str}
module talos_converge result nodes.diagnosis.events.message: {type: str}
module talos_converge result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_converge result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_converge result nodes.diagnosis.failing_services.message: {type: str}
module talos_converge result nodes.diagnosis.failing_services.name: {type: str}
module talos_converge result nodes.diagnosis.failing_services.state: {type: str}
module talos_converge result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_converge result nodes.diagnosis.reachable: {type: bool}
module talos_converge result nodes.diagnosis.ready: {type: bool}
module talos_converge result nodes.diagnosis.stage: {type: str}
module talos_converge result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_converge result nodes.from: {type: str}
module talos_converge result nodes.image: {type: str}
module talos_converge result nodes.name: {type: str}
module talos_converge result nodes.role: {type: str}
module talos_converge result nodes.schematic: {type: str}
module talos_converge result nodes.status: {type: str}
module talos_converge result nodes.to: {type: str}
module talos_converge result nodes.version: {type: str}
module talos_converge result reason: {type: str}
module talos_converge result steps: {type: list, elements: dict}
module talos_converge result steps.action: {type: str}
module talos_converge result steps.node: {type: str}
module talos_converge result steps.seconds: {type: float}
module talos_converge result steps.started: {type: str}
module talos_converge result switched: {type: list, elements: str}
module talos_credentials: {}
module talos_credentials group talos: {}
module talos_credentials option accept: {type: list, elements: str}
module talos_credentials option cluster_data: {type: raw}
module talos_credentials option cluster_dir: {type: path}
module talos_credentials option cluster_name: {type: str}
module talos_credentials option connect_timeout: {type: str}
module talos_credentials option context: {type: str, aliases: [talos_context]}
module talos_credentials option context_name: {type: str}
module talos_credentials option dest: {type: path}
module talos_credentials option endpoints: {type: list, elements: str}
module talos_credentials option kube_context: {type: str}
module talos_credentials option kubeconfig: {type: path}
module talos_credentials option kubeconfig_content: {type: str}
module talos_credentials option kubeconfig_dest: {type: path}
module talos_credentials option refuse: {type: list, elements: str}
module talos_credentials option renew_before: {type: str, default: 720h}
module talos_credentials option roles: {type: list, elements: str}
module talos_credentials option secrets: {type: path}
module talos_credentials option talosconfig: {type: path}
module talos_credentials option talosconfig_content: {type: str}
module talos_credentials option timeout: {type: str, default: 3m}
module talos_credentials option ttl: {type: str, default: 8760h, aliases: [lifetime]}
module talos_credentials option warn_before: {type: str, default: 720h}
module talos_credentials result certificates: {type: list, elements: dict}
module talos_credentials result certificates.days_left: {type: int}
module talos_credentials result certificates.expires: {type: str}
module talos_credentials result certificates.expiring: {type: bool}
module talos_credentials result certificates.name: {type: str}
module talos_credentials result certificates.roles: {type: list, elements: str}
module talos_credentials result certificates.source: {type: str}
module talos_credentials result changed: {type: bool}
module talos_credentials result context: {type: str}
module talos_credentials result days_left: {type: int}
module talos_credentials result dest: {type: str}
module talos_credentials result findings: {type: list, elements: dict}
module talos_credentials result findings.code: {type: str}
module talos_credentials result findings.message: {type: str}
module talos_credentials result findings.node: {type: str}
module talos_credentials result findings.object: {type: str}
module talos_credentials result findings.remedy: {type: str}
module talos_credentials result findings.severity: {type: str}
module talos_credentials result msg: {type: str}
module talos_credentials result reason: {type: str}
module talos_credentials result renewed: {type: list, elements: str}
module talos_credentials result roles: {type: list, elements: str}
module talos_credentials result steps: {type: list, elements: dict}
module talos_credentials result steps.action: {type: str}
module talos_credentials result steps.node: {type: str}
module talos_credentials result steps.seconds: {type: float}
module talos_credentials result steps.started: {type: str}
module talos_etcd_defrag option cluster_data: {type: raw}
module talos_etcd_defrag option cluster_dir: {type: path}
module talos_etcd_defrag option cluster_name: {type: str}
module talos_etcd_info option cluster_data: {type: raw}
module talos_etcd_info option cluster_dir: {type: path}
module talos_etcd_info option cluster_name: {type: str}
module talos_etcd_member option cluster_data: {type: raw}
module talos_etcd_member option cluster_dir: {type: path}
module talos_etcd_member option cluster_name: {type: str}
module talos_etcd_recover option cluster_data: {type: raw}
module talos_etcd_recover option cluster_dir: {type: path}
module talos_etcd_recover option cluster_name: {type: str}
module talos_etcd_snapshot option cluster_data: {type: raw}
module talos_etcd_snapshot option cluster_dir: {type: path}
module talos_etcd_snapshot option cluster_name: {type: str}
module talos_etcd_snapshot option lock_duration: {type: str, default: 2m}
module talos_etcd_snapshot option lock_token: {type: str}
module talos_health option cluster_data: {type: raw}
module talos_health option cluster_dir: {type: path}
module talos_health option cluster_name: {type: str}
module talos_image_pull option cluster_data: {type: raw}
module talos_image_pull option cluster_dir: {type: path}
module talos_image_pull option cluster_name: {type: str}
module talos_info option cluster_data: {type: raw}
module talos_info option cluster_dir: {type: path}
module talos_info option cluster_name: {type: str}
module talos_k8s_upgrade option cluster_data: {type: raw}
module talos_k8s_upgrade option cluster_dir: {type: path}
module talos_k8s_upgrade option cluster_name: {type: str}
module talos_k8s_upgrade option until: {type: str}
module talos_k8s_upgrade result nodes: {type: list, elements: dict}
module talos_k8s_upgrade result nodes.action: {type: str}
module talos_k8s_upgrade result nodes.address: {type: str}
module talos_k8s_upgrade result nodes.diagnosis: {type: dict}
module talos_k8s_upgrade result nodes.diagnosis.address: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.errors: {type: list, elements: str}
module talos_k8s_upgrade result nodes.diagnosis.events: {type: list, elements: dict}
module talos_k8s_upgrade result nodes.diagnosis.events.kind: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.events.message: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_k8s_upgrade result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_k8s_upgrade result nodes.diagnosis.failing_services.message: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.failing_services.name: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.failing_services.state: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_k8s_upgrade result nodes.diagnosis.reachable: {type: bool}
module talos_k8s_upgrade result nodes.diagnosis.ready: {type: bool}
module talos_k8s_upgrade result nodes.diagnosis.stage: {type: str}
module talos_k8s_upgrade result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_k8s_upgrade result nodes.from: {type: str}
module talos_k8s_upgrade result nodes.image: {type: str}
module talos_k8s_upgrade result nodes.name: {type: str}
module talos_k8s_upgrade result nodes.role: {type: str}
module talos_k8s_upgrade result nodes.schematic: {type: str}
module talos_k8s_upgrade result nodes.status: {type: str}
module talos_k8s_upgrade result nodes.to: {type: str}
module talos_k8s_upgrade result nodes.version: {type: str}
module talos_k8s_upgrade_plan: {}
module talos_k8s_upgrade_plan group talos: {}
module talos_k8s_upgrade_plan option accept: {type: list, elements: str}
module talos_k8s_upgrade_plan option batch_size: {type: str, default: "1"}
module talos_k8s_upgrade_plan option cluster_data: {type: raw}
module talos_k8s_upgrade_plan option cluster_dir: {type: path}
module talos_k8s_upgrade_plan option cluster_name: {type: str}
module talos_k8s_upgrade_plan option component_timeout: {type: str, default: 5m}
module talos_k8s_upgrade_plan option connect_timeout: {type: str}
module talos_k8s_upgrade_plan option context: {type: str, aliases: [talos_context]}
module talos_k8s_upgrade_plan option delete_options: {type: dict}
module talos_k8s_upgrade_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_k8s_upgrade_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_k8s_upgrade_plan option delete_options.force: {type: bool, default: false}
module talos_k8s_upgrade_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_k8s_upgrade_plan option delete_options.terminate_grace_period: {type: int}
module talos_k8s_upgrade_plan option delete_options.wait_sleep: {type: int}
module talos_k8s_upgrade_plan option delete_options.wait_timeout: {type: str}
module talos_k8s_upgrade_plan option drain: {type: bool, default: false}
module talos_k8s_upgrade_plan option endpoints: {type: list, elements: str}
module talos_k8s_upgrade_plan option keep_available: {type: bool, default: true}
module talos_k8s_upgrade_plan option kube_context: {type: str}
module talos_k8s_upgrade_plan option kubeconfig: {type: path}
module talos_k8s_upgrade_plan option kubeconfig_content: {type: str}
module talos_k8s_upgrade_plan option manifests: {type: str, default: talos, choices: [talos, all, none]}
module talos_k8s_upgrade_plan option owner: {type: str, default: talos_k8s_upgrade}
module talos_k8s_upgrade_plan option pin: {type: bool, default: false}
module talos_k8s_upgrade_plan option prune: {type: bool, default: false}
module talos_k8s_upgrade_plan option refuse: {type: list, elements: str}
module talos_k8s_upgrade_plan option rules: {type: list, elements: dict}
module talos_k8s_upgrade_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_k8s_upgrade_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_k8s_upgrade_plan option rules.order: {type: int, default: 0}
module talos_k8s_upgrade_plan option rules.selector: {type: str}
module talos_k8s_upgrade_plan option skip: {type: list, elements: str}
module talos_k8s_upgrade_plan option surge: {type: bool, default: false}
module talos_k8s_upgrade_plan option take_over: {type: list, elements: str}
module talos_k8s_upgrade_plan option talosconfig: {type: path}
module talos_k8s_upgrade_plan option talosconfig_content: {type: str}
module talos_k8s_upgrade_plan option timeout: {type: str, default: 30m}
module talos_k8s_upgrade_plan option version: {type: str, required: true, aliases: [to]}
module talos_k8s_upgrade_plan option via: {type: list, elements: str}
module talos_k8s_upgrade_plan option wait_for_replacements: {type: bool, default: true}
module talos_k8s_upgrade_plan result changed: {type: bool}
module talos_k8s_upgrade_plan result endpoints: {type: list, elements: str}
module talos_k8s_upgrade_plan result exclude: {type: list, elements: str}
module talos_k8s_upgrade_plan result expected_seconds: {type: int}
module talos_k8s_upgrade_plan result findings: {type: list, elements: dict}
module talos_k8s_upgrade_plan result findings.code: {type: str}
module talos_k8s_upgrade_plan result findings.message: {type: str}
module talos_k8s_upgrade_plan result findings.node: {type: str}
module talos_k8s_upgrade_plan result findings.object: {type: str}
module talos_k8s_upgrade_plan result findings.remedy: {type: str}
module talos_k8s_upgrade_plan result findings.severity: {type: str}
module talos_k8s_upgrade_plan result from_version: {type: str}
module talos_k8s_upgrade_plan result hops: {type: list, elements: dict}
module talos_k8s_upgrade_plan result hops.order: {type: list, elements: str}
module talos_k8s_upgrade_plan result hops.version: {type: str}
module talos_k8s_upgrade_plan result hops.waves: {type: list, elements: dict}
module talos_k8s_upgrade_plan result hops.waves.accept: {type: list, elements: str}
module talos_k8s_upgrade_plan result hops.waves.action: {type: str}
module talos_k8s_upgrade_plan result hops.waves.boot_ids: {type: dict}
module talos_k8s_upgrade_plan result hops.waves.canary: {type: bool}
module talos_k8s_upgrade_plan result hops.waves.expected_seconds: {type: int}
module talos_k8s_upgrade_plan result hops.waves.images: {type: dict}
module talos_k8s_upgrade_plan result hops.waves.next_images: {type: dict}
module talos_k8s_upgrade_plan result hops.waves.nodes: {type: list, elements: str}
module talos_k8s_upgrade_plan result hops.waves.number: {type: int}
module talos_k8s_upgrade_plan result hops.waves.of: {type: int}
module talos_k8s_upgrade_plan result hops.waves.options: {type: dict}
module talos_k8s_upgrade_plan result hops.waves.reboots: {type: bool}
module talos_k8s_upgrade_plan result hops.waves.replan: {type: bool}
module talos_k8s_upgrade_plan result hops.waves.role: {type: str}
module talos_k8s_upgrade_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_k8s_upgrade_plan result hops.waves.version: {type: str}
module talos_k8s_upgrade_plan result images: {type: dict}
module talos_k8s_upgrade_plan result limits: {type: list, elements: str}
module talos_k8s_upgrade_plan result msg: {type: str}
module talos_k8s_upgrade_plan result nodes: {type: list, elements: dict}
module talos_k8s_upgrade_plan result nodes.action: {type: str}
module talos_k8s_upgrade_plan result nodes.address: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis: {type: dict}
module talos_k8s_upgrade_plan result nodes.diagnosis.address: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_k8s_upgrade_plan result nodes.diagnosis.events.kind: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.events.message: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_k8s_upgrade_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.reachable: {type: bool}
module talos_k8s_upgrade_plan result nodes.diagnosis.ready: {type: bool}
module talos_k8s_upgrade_plan result nodes.diagnosis.stage: {type: str}
module talos_k8s_upgrade_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_k8s_upgrade_plan result nodes.from: {type: str}
module talos_k8s_upgrade_plan result nodes.image: {type: str}
module talos_k8s_upgrade_plan result nodes.name: {type: str}
module talos_k8s_upgrade_plan result nodes.role: {type: str}
module talos_k8s_upgrade_plan result nodes.schematic: {type: str}
module talos_k8s_upgrade_plan result nodes.status: {type: str}
module talos_k8s_upgrade_plan result nodes.to: {type: str}
module talos_k8s_upgrade_plan result nodes.version: {type: str}
module talos_k8s_upgrade_plan result open_operation: {type: str}
module talos_k8s_upgrade_plan result open_target: {type: str}
module talos_k8s_upgrade_plan result operation: {type: str}
module talos_k8s_upgrade_plan result pending: {type: bool}
module talos_k8s_upgrade_plan result reason: {type: str}
module talos_k8s_upgrade_plan result skipped: {type: list, elements: str}
module talos_k8s_upgrade_plan result start_accept: {type: list, elements: str}
module talos_k8s_upgrade_plan result start_exclude: {type: list, elements: str}
module talos_k8s_upgrade_plan result steps: {type: list, elements: dict}
module talos_k8s_upgrade_plan result steps.action: {type: str}
module talos_k8s_upgrade_plan result steps.node: {type: str}
module talos_k8s_upgrade_plan result steps.seconds: {type: float}
module talos_k8s_upgrade_plan result steps.started: {type: str}
module talos_k8s_upgrade_plan result table: {type: list, elements: str}
module talos_k8s_upgrade_plan result target: {type: str}
module talos_k8s_upgrade_plan result unfinished: {type: list, elements: str}
module talos_k8s_upgrade_plan result up_to_date: {type: bool}
module talos_k8s_upgrade_plan result version: {type: str}
module talos_k8s_upgrade_plan result wave_count: {type: int}
module talos_kubeconfig option cluster_data: {type: raw}
module talos_kubeconfig option cluster_dir: {type: path}
module talos_kubeconfig option cluster_name: {type: str}
module talos_logs option cluster_data: {type: raw}
module talos_logs option cluster_dir: {type: path}
module talos_logs option cluster_name: {type: str}
module talos_machine_info: {}
module talos_machine_info option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_machine_info option timeout: {type: str, default: 2m}
module talos_machine_info option wait: {type: str, default: "0"}
module talos_machine_info result changed: {type: bool}
module talos_machine_info result findings: {type: list, elements: dict}
module talos_machine_info result findings.code: {type: str}
module talos_machine_info result findings.message: {type: str}
module talos_machine_info result findings.node: {type: str}
module talos_machine_info result findings.object: {type: str}
module talos_machine_info result findings.remedy: {type: str}
module talos_machine_info result findings.severity: {type: str}
module talos_machine_info result machines: {type: list, elements: dict}
module talos_machine_info result machines.address: {type: str}
module talos_machine_info result machines.cert_fingerprint: {type: str}
module talos_machine_info result machines.disks: {type: list, elements: dict}
module talos_machine_info result machines.disks.contents: {type: list, elements: str}
module talos_machine_info result machines.disks.model: {type: str}
module talos_machine_info result machines.disks.path: {type: str}
module talos_machine_info result machines.disks.read_only: {type: bool}
module talos_machine_info result machines.disks.removable: {type: bool}
module talos_machine_info result machines.disks.rotational: {type: bool}
module talos_machine_info result machines.disks.serial: {type: str}
module talos_machine_info result machines.disks.size: {type: int}
module talos_machine_info result machines.disks.symlinks: {type: list, elements: str}
module talos_machine_info result machines.disks.transport: {type: str}
module talos_machine_info result machines.disks.wwid: {type: str}
module talos_machine_info result machines.extensions: {type: list, elements: str}
module talos_machine_info result machines.hostname: {type: str}
module talos_machine_info result machines.installed: {type: bool}
module talos_machine_info result machines.links: {type: list, elements: dict}
module talos_machine_info result machines.links.addresses: {type: list, elements: str}
module talos_machine_info result machines.links.driver: {type: str}
module talos_machine_info result machines.links.mac: {type: str}
module talos_machine_info result machines.links.name: {type: str}
module talos_machine_info result machines.links.up: {type: bool}
module talos_machine_info result machines.manufacturer: {type: str}
module talos_machine_info result machines.platform: {type: str}
module talos_machine_info result machines.schematic: {type: str}
module talos_machine_info result machines.serial: {type: str}
module talos_machine_info result machines.uuid: {type: str}
module talos_machine_info result machines.version: {type: str}
module talos_machine_info result msg: {type: str}
module talos_machine_info result reason: {type: str}
module talos_machine_info result steps: {type: list, elements: dict}
module talos_machine_info result steps.action: {type: str}
module talos_machine_info result steps.node: {type: str}
module talos_machine_info result steps.seconds: {type: float}
module talos_machine_info result steps.started: {type: str}
module talos_machine_info result table: {type: list, elements: str}
module talos_reboot option cluster_data: {type: raw}
module talos_reboot option cluster_dir: {type: path}
module talos_reboot option cluster_name: {type: str}
module talos_reboot_plan option cluster_data: {type: raw}
module talos_reboot_plan option cluster_dir: {type: path}
module talos_reboot_plan option cluster_name: {type: str}
module talos_reboot_plan option order: {type: list, elements: str}
module talos_reboot_plan result exclude: {type: list, elements: str}
module talos_reboot_plan result expected_seconds: {type: int}
module talos_reboot_plan result hops.order: {type: list, elements: str}
module talos_reboot_plan result hops.waves.accept: {type: list, elements: str}
module talos_reboot_plan result hops.waves.canary: {type: bool}
module talos_reboot_plan result hops.waves.expected_seconds: {type: int}
module talos_reboot_plan result hops.waves.next_images: {type: dict}
module talos_reboot_plan result hops.waves.number: {type: int}
module talos_reboot_plan result hops.waves.of: {type: int}
module talos_reboot_plan result hops.waves.options: {type: dict}
module talos_reboot_plan result hops.waves.reboots: {type: bool}
module talos_reboot_plan result hops.waves.replan: {type: bool}
module talos_reboot_plan result hops.waves.role: {type: str}
module talos_reboot_plan result limits: {type: list, elements: str}
module talos_reboot_plan result operation: {type: str}
module talos_reboot_plan result pending: {type: bool}
module talos_reboot_plan result start_accept: {type: list, elements: str}
module talos_reboot_plan result start_exclude: {type: list, elements: str}
module talos_reboot_plan result target: {type: str}
module talos_reboot_plan result wave_count: {type: int}
module talos_remove_node option cluster_data: {type: raw}
module talos_remove_node option cluster_dir: {type: path}
module talos_remove_node option cluster_name: {type: str}
module talos_remove_node option drain_only: {type: bool, default: false}
module talos_remove_node_plan: {}
module talos_remove_node_plan group talos: {}
module talos_remove_node_plan option accept: {type: list, elements: str}
module talos_remove_node_plan option cluster_data: {type: raw}
module talos_remove_node_plan option cluster_dir: {type: path}
module talos_remove_node_plan option cluster_name: {type: str}
module talos_remove_node_plan option connect_timeout: {type: str}
module talos_remove_node_plan option context: {type: str, aliases: [talos_context]}
module talos_remove_node_plan option delete_options: {type: dict}
module talos_remove_node_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_remove_node_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_remove_node_plan option delete_options.force: {type: bool, default: false}
module talos_remove_node_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_remove_node_plan option delete_options.terminate_grace_period: {type: int}
module talos_remove_node_plan option delete_options.wait_sleep: {type: int}
module talos_remove_node_plan option delete_options.wait_timeout: {type: str}
module talos_remove_node_plan option drain: {type: bool, default: true}
module talos_remove_node_plan option endpoints: {type: list, elements: str}
module talos_remove_node_plan option keep_available: {type: bool, default: true}
module talos_remove_node_plan option kube_context: {type: str}
module talos_remove_node_plan option kubeconfig: {type: path}
module talos_remove_node_plan option kubeconfig_content: {type: str}
module talos_remove_node_plan option lock_duration: {type: str, default: 2m}
module talos_remove_node_plan option lock_token: {type: str}
module talos_remove_node_plan option lock_wait: {type: str}
module talos_remove_node_plan option member_id: {type: raw}
module talos_remove_node_plan option nodes: {type: list, elements: str, required: true, aliases: [node]}
module talos_remove_node_plan option order: {type: list, elements: str}
module talos_remove_node_plan option owner: {type: str, default: talos_maintenance}
module talos_remove_node_plan option reboot: {type: bool, default: false}
module talos_remove_node_plan option reboot_timeout: {type: str, default: 20m}
module talos_remove_node_plan option refuse: {type: list, elements: str}
module talos_remove_node_plan option rules: {type: list, elements: dict}
module talos_remove_node_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_remove_node_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_remove_node_plan option rules.order: {type: int, default: 0}
module talos_remove_node_plan option rules.selector: {type: str}
module talos_remove_node_plan option surge: {type: bool, default: false}
module talos_remove_node_plan option talosconfig: {type: path}
module talos_remove_node_plan option talosconfig_content: {type: str}
module talos_remove_node_plan option timeout: {type: str, default: 2h}
module talos_remove_node_plan option user_disks: {type: list, elements: str}
module talos_remove_node_plan option wait_for_replacements: {type: bool, default: true}
module talos_remove_node_plan option wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
module talos_remove_node_plan result absent: {type: list, elements: dict}
module talos_remove_node_plan result absent.address: {type: str}
module talos_remove_node_plan result absent.member_id: {type: str}
module talos_remove_node_plan result absent.name: {type: str}
module talos_remove_node_plan result absent.reachable: {type: bool}
module talos_remove_node_plan result absent.role: {type: str}
module talos_remove_node_plan result absent.status: {type: str}
module talos_remove_node_plan result absent.workloads: {type: list, elements: str}
module talos_remove_node_plan result changed: {type: bool}
module talos_remove_node_plan result endpoints: {type: list, elements: str}
module talos_remove_node_plan result exclude: {type: list, elements: str}
module talos_remove_node_plan result expected_seconds: {type: int}
module talos_remove_node_plan result findings: {type: list, elements: dict}
module talos_remove_node_plan result findings.code: {type: str}
module talos_remove_node_plan result findings.message: {type: str}
module talos_remove_node_plan result findings.node: {type: str}
module talos_remove_node_plan result findings.object: {type: str}
module talos_remove_node_plan result findings.remedy: {type: str}
module talos_remove_node_plan result findings.severity: {type: str}
module talos_remove_node_plan result hops: {type: list, elements: dict}
module talos_remove_node_plan result hops.order: {type: list, elements: str}
module talos_remove_node_plan result hops.version: {type: str}
module talos_remove_node_plan result hops.waves: {type: list, elements: dict}
module talos_remove_node_plan result hops.waves.accept: {type: list, elements: str}
module talos_remove_node_plan result hops.waves.action: {type: str}
module talos_remove_node_plan result hops.waves.boot_ids: {type: dict}
module talos_remove_node_plan result hops.waves.canary: {type: bool}
module talos_remove_node_plan result hops.waves.expected_seconds: {type: int}
module talos_remove_node_plan result hops.waves.images: {type: dict}
module talos_remove_node_plan result hops.waves.next_images: {type: dict}
module talos_remove_node_plan result hops.waves.nodes: {type: list, elements: str}
module talos_remove_node_plan result hops.waves.number: {type: int}
module talos_remove_node_plan result hops.waves.of: {type: int}
module talos_remove_node_plan result hops.waves.options: {type: dict}
module talos_remove_node_plan result hops.waves.reboots: {type: bool}
module talos_remove_node_plan result hops.waves.replan: {type: bool}
module talos_remove_node_plan result hops.waves.role: {type: str}
module talos_remove_node_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_remove_node_plan result hops.waves.version: {type: str}
module talos_remove_node_plan result images: {type: dict}
module talos_remove_node_plan result limits: {type: list, elements: str}
module talos_remove_node_plan result msg: {type: str}
module talos_remove_node_plan result nodes: {type: list, elements: dict}
module talos_remove_node_plan result nodes.action: {type: str}
module talos_remove_node_plan result nodes.address: {type: str}
module talos_remove_node_plan result nodes.diagnosis: {type: dict}
module talos_remove_node_plan result nodes.diagnosis.address: {type: str}
module talos_remove_node_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_remove_node_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_remove_node_plan result nodes.diagnosis.events.kind: {type: str}
module talos_remove_node_plan result nodes.diagnosis.events.message: {type: str}
module talos_remove_node_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_remove_node_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_remove_node_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_remove_node_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_remove_node_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_remove_node_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_remove_node_plan result nodes.diagnosis.reachable: {type: bool}
module talos_remove_node_plan result nodes.diagnosis.ready: {type: bool}
module talos_remove_node_plan result nodes.diagnosis.stage: {type: str}
module talos_remove_node_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_remove_node_plan result nodes.from: {type: str}
module talos_remove_node_plan result nodes.image: {type: str}
module talos_remove_node_plan result nodes.name: {type: str}
module talos_remove_node_plan result nodes.role: {type: str}
module talos_remove_node_plan result nodes.schematic: {type: str}
module talos_remove_node_plan result nodes.status: {type: str}
module talos_remove_node_plan result nodes.to: {type: str}
module talos_remove_node_plan result nodes.version: {type: str}
module talos_remove_node_plan result open_operation: {type: str}
module talos_remove_node_plan result open_target: {type: str}
module talos_remove_node_plan result operation: {type: str}
module talos_remove_node_plan result pending: {type: bool}
module talos_remove_node_plan result reason: {type: str}
module talos_remove_node_plan result removals: {type: dict}
module talos_remove_node_plan result removals.node: {type: str}
module talos_remove_node_plan result removals.snapshot: {type: bool}
module talos_remove_node_plan result skipped: {type: list, elements: str}
module talos_remove_node_plan result start_accept: {type: list, elements: str}
module talos_remove_node_plan result start_exclude: {type: list, elements: str}
module talos_remove_node_plan result steps: {type: list, elements: dict}
module talos_remove_node_plan result steps.action: {type: str}
module talos_remove_node_plan result steps.node: {type: str}
module talos_remove_node_plan result steps.seconds: {type: float}
module talos_remove_node_plan result steps.started: {type: str}
module talos_remove_node_plan result table: {type: list, elements: str}
module talos_remove_node_plan result target: {type: str}
module talos_remove_node_plan result unfinished: {type: list, elements: str}
module talos_remove_node_plan result wave_count: {type: int}
module talos_replace_node option cluster_data: {type: raw}
module talos_replace_node option cluster_dir: {type: path}
module talos_replace_node option cluster_name: {type: str}
module talos_replace_node option drain_only: {type: bool, default: false}
module talos_replace_node option terraform_allow: {type: list, elements: str}
module talos_replace_node option terraform_args: {type: list, elements: str}
module talos_replace_node option terraform_binary: {type: str, default: tofu}
module talos_replace_node option terraform_dir: {type: path}
module talos_replace_node option terraform_keep: {type: list, elements: str, default: [name, vm_id, vmid, node_name, target_node]}
module talos_replace_node option terraform_replace: {type: list, elements: raw}
module talos_replace_node option terraform_secrets: {type: list, elements: str}
module talos_replace_node result nodes: {type: list, elements: dict}
module talos_replace_node result nodes.action: {type: str}
module talos_replace_node result nodes.address: {type: str}
module talos_replace_node result nodes.diagnosis: {type: dict}
module talos_replace_node result nodes.diagnosis.address: {type: str}
module talos_replace_node result nodes.diagnosis.errors: {type: list, elements: str}
module talos_replace_node result nodes.diagnosis.events: {type: list, elements: dict}
module talos_replace_node result nodes.diagnosis.events.kind: {type: str}
module talos_replace_node result nodes.diagnosis.events.message: {type: str}
module talos_replace_node result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_replace_node result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_replace_node result nodes.diagnosis.failing_services.message: {type: str}
module talos_replace_node result nodes.diagnosis.failing_services.name: {type: str}
module talos_replace_node result nodes.diagnosis.failing_services.state: {type: str}
module talos_replace_node result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_replace_node result nodes.diagnosis.reachable: {type: bool}
module talos_replace_node result nodes.diagnosis.ready: {type: bool}
module talos_replace_node result nodes.diagnosis.stage: {type: str}
module talos_replace_node result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_replace_node result nodes.from: {type: str}
module talos_replace_node result nodes.image: {type: str}
module talos_replace_node result nodes.name: {type: str}
module talos_replace_node result nodes.role: {type: str}
module talos_replace_node result nodes.schematic: {type: str}
module talos_replace_node result nodes.status: {type: str}
module talos_replace_node result nodes.to: {type: str}
module talos_replace_node result nodes.version: {type: str}
module talos_replace_node_plan: {}
module talos_replace_node_plan group talos: {}
module talos_replace_node_plan option accept: {type: list, elements: str}
module talos_replace_node_plan option cluster_data: {type: raw}
module talos_replace_node_plan option cluster_dir: {type: path}
module talos_replace_node_plan option cluster_name: {type: str}
module talos_replace_node_plan option connect_timeout: {type: str}
module talos_replace_node_plan option content: {type: raw}
module talos_replace_node_plan option context: {type: str, aliases: [talos_context]}
module talos_replace_node_plan option delete_options: {type: dict}
module talos_replace_node_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_replace_node_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_replace_node_plan option delete_options.force: {type: bool, default: false}
module talos_replace_node_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_replace_node_plan option delete_options.terminate_grace_period: {type: int}
module talos_replace_node_plan option delete_options.wait_sleep: {type: int}
module talos_replace_node_plan option delete_options.wait_timeout: {type: str}
module talos_replace_node_plan option drain: {type: bool, default: true}
module talos_replace_node_plan option endpoints: {type: list, elements: str}
module talos_replace_node_plan option keep_available: {type: bool, default: true}
module talos_replace_node_plan option kube_context: {type: str}
module talos_replace_node_plan option kubeconfig: {type: path}
module talos_replace_node_plan option kubeconfig_content: {type: str}
module talos_replace_node_plan option lock_duration: {type: str, default: 2m}
module talos_replace_node_plan option lock_token: {type: str}
module talos_replace_node_plan option lock_wait: {type: str}
module talos_replace_node_plan option member_id: {type: raw}
module talos_replace_node_plan option min_age: {type: str, default: 1h}
module talos_replace_node_plan option node: {type: str, required: true, aliases: [name, nodes]}
module talos_replace_node_plan option order: {type: list, elements: str}
module talos_replace_node_plan option owner: {type: str, default: talos_maintenance}
module talos_replace_node_plan option patches: {type: list, elements: raw, aliases: [patch]}
module talos_replace_node_plan option reboot: {type: bool, default: false}
module talos_replace_node_plan option reboot_timeout: {type: str, default: 20m}
module talos_replace_node_plan option refuse: {type: list, elements: str}
module talos_replace_node_plan option rules: {type: list, elements: dict}
module talos_replace_node_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_replace_node_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_replace_node_plan option rules.order: {type: int, default: 0}
module talos_replace_node_plan option rules.selector: {type: str}
module talos_replace_node_plan option src: {type: path}
module talos_replace_node_plan option start_over: {type: bool, default: false}
module talos_replace_node_plan option surge: {type: bool, default: false}
module talos_replace_node_plan option talosconfig: {type: path}
module talos_replace_node_plan option talosconfig_content: {type: str}
module talos_replace_node_plan option tasks: {type: path}
module talos_replace_node_plan option terraform_allow: {type: list, elements: str}
module talos_replace_node_plan option terraform_args: {type: list, elements: str}
module talos_replace_node_plan option terraform_binary: {type: str, default: tofu}
module talos_replace_node_plan option terraform_dir: {type: path}
module talos_replace_node_plan option terraform_keep: {type: list, elements: str, default: [name, vm_id, vmid, node_name, target_node]}
module talos_replace_node_plan option terraform_replace: {type: list, elements: raw}
module talos_replace_node_plan option terraform_secrets: {type: list, elements: str}
module talos_replace_node_plan option timeout: {type: str, default: 2h}
module talos_replace_node_plan option user_disks: {type: list, elements: str}
module talos_replace_node_plan option wait_for_replacements: {type: bool, default: true}
module talos_replace_node_plan option wipe: {type: str, default: state_and_ephemeral, choices: [state_and_ephemeral, system_disk]}
module talos_replace_node_plan result changed: {type: bool}
module talos_replace_node_plan result endpoints: {type: list, elements: str}
module talos_replace_node_plan result exclude: {type: list, elements: str}
module talos_replace_node_plan result expected_seconds: {type: int}
module talos_replace_node_plan result findings: {type: list, elements: dict}
module talos_replace_node_plan result findings.code: {type: str}
module talos_replace_node_plan result findings.message: {type: str}
module talos_replace_node_plan result findings.node: {type: str}
module talos_replace_node_plan result findings.object: {type: str}
module talos_replace_node_plan result findings.remedy: {type: str}
module talos_replace_node_plan result findings.severity: {type: str}
module talos_replace_node_plan result has_config: {type: bool}
module talos_replace_node_plan result hops: {type: list, elements: dict}
module talos_replace_node_plan result hops.order: {type: list, elements: str}
module talos_replace_node_plan result hops.version: {type: str}
module talos_replace_node_plan result hops.waves: {type: list, elements: dict}
module talos_replace_node_plan result hops.waves.accept: {type: list, elements: str}
module talos_replace_node_plan result hops.waves.action: {type: str}
module talos_replace_node_plan result hops.waves.boot_ids: {type: dict}
module talos_replace_node_plan result hops.waves.canary: {type: bool}
module talos_replace_node_plan result hops.waves.expected_seconds: {type: int}
module talos_replace_node_plan result hops.waves.images: {type: dict}
module talos_replace_node_plan result hops.waves.next_images: {type: dict}
module talos_replace_node_plan result hops.waves.nodes: {type: list, elements: str}
module talos_replace_node_plan result hops.waves.number: {type: int}
module talos_replace_node_plan result hops.waves.of: {type: int}
module talos_replace_node_plan result hops.waves.options: {type: dict}
module talos_replace_node_plan result hops.waves.reboots: {type: bool}
module talos_replace_node_plan result hops.waves.replan: {type: bool}
module talos_replace_node_plan result hops.waves.role: {type: str}
module talos_replace_node_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_replace_node_plan result hops.waves.version: {type: str}
module talos_replace_node_plan result images: {type: dict}
module talos_replace_node_plan result limits: {type: list, elements: str}
module talos_replace_node_plan result msg: {type: str}
module talos_replace_node_plan result next: {type: str}
module talos_replace_node_plan result node: {type: dict}
module talos_replace_node_plan result node.address: {type: str}
module talos_replace_node_plan result node.name: {type: str}
module talos_replace_node_plan result node.role: {type: str}
module talos_replace_node_plan result nodes: {type: list, elements: dict}
module talos_replace_node_plan result nodes.action: {type: str}
module talos_replace_node_plan result nodes.address: {type: str}
module talos_replace_node_plan result nodes.diagnosis: {type: dict}
module talos_replace_node_plan result nodes.diagnosis.address: {type: str}
module talos_replace_node_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_replace_node_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_replace_node_plan result nodes.diagnosis.events.kind: {type: str}
module talos_replace_node_plan result nodes.diagnosis.events.message: {type: str}
module talos_replace_node_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_replace_node_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_replace_node_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_replace_node_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_replace_node_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_replace_node_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_replace_node_plan result nodes.diagnosis.reachable: {type: bool}
module talos_replace_node_plan result nodes.diagnosis.ready: {type: bool}
module talos_replace_node_plan result nodes.diagnosis.stage: {type: str}
module talos_replace_node_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_replace_node_plan result nodes.from: {type: str}
module talos_replace_node_plan result nodes.image: {type: str}
module talos_replace_node_plan result nodes.name: {type: str}
module talos_replace_node_plan result nodes.role: {type: str}
module talos_replace_node_plan result nodes.schematic: {type: str}
module talos_replace_node_plan result nodes.status: {type: str}
module talos_replace_node_plan result nodes.to: {type: str}
module talos_replace_node_plan result nodes.version: {type: str}
module talos_replace_node_plan result open_operation: {type: str}
module talos_replace_node_plan result open_target: {type: str}
module talos_replace_node_plan result operation: {type: str}
module talos_replace_node_plan result pending: {type: bool}
module talos_replace_node_plan result reason: {type: str}
module talos_replace_node_plan result remaining: {type: list, elements: str}
module talos_replace_node_plan result skipped: {type: list, elements: str}
module talos_replace_node_plan result start_accept: {type: list, elements: str}
module talos_replace_node_plan result start_exclude: {type: list, elements: str}
module talos_replace_node_plan result steps: {type: list, elements: dict}
module talos_replace_node_plan result steps.action: {type: str}
module talos_replace_node_plan result steps.node: {type: str}
module talos_replace_node_plan result steps.seconds: {type: float}
module talos_replace_node_plan result steps.started: {type: str}
module talos_replace_node_plan result table: {type: list, elements: str}
module talos_replace_node_plan result target: {type: str}
module talos_replace_node_plan result unfinished: {type: list, elements: str}
module talos_replace_node_plan result wave_count: {type: int}
module talos_reset option cluster_data: {type: raw}
module talos_reset option cluster_dir: {type: path}
module talos_reset option cluster_name: {type: str}
module talos_resource_info: {}
module talos_resource_info group talos: {}
module talos_resource_info option accept: {type: list, elements: str}
module talos_resource_info option cluster_data: {type: raw}
module talos_resource_info option cluster_dir: {type: path}
module talos_resource_info option cluster_name: {type: str}
module talos_resource_info option connect_timeout: {type: str}
module talos_resource_info option context: {type: str, aliases: [talos_context]}
module talos_resource_info option endpoints: {type: list, elements: str}
module talos_resource_info option kind: {type: str, required: true, aliases: [type]}
module talos_resource_info option kube_context: {type: str}
module talos_resource_info option kubeconfig: {type: path}
module talos_resource_info option kubeconfig_content: {type: str}
module talos_resource_info option namespace: {type: str}
module talos_resource_info option nodes: {type: list, elements: str, aliases: [node]}
module talos_resource_info option refuse: {type: list, elements: str}
module talos_resource_info option resource_id: {type: str, aliases: [id]}
module talos_resource_info option show_secrets: {type: bool, default: false}
module talos_resource_info option talosconfig: {type: path}
module talos_resource_info option talosconfig_content: {type: str}
module talos_resource_info option timeout: {type: str, default: 5m}
module talos_resource_info result changed: {type: bool}
module talos_resource_info result findings: {type: list, elements: dict}
module talos_resource_info result findings.code: {type: str}
module talos_resource_info result findings.message: {type: str}
module talos_resource_info result findings.node: {type: str}
module talos_resource_info result findings.object: {type: str}
module talos_resource_info result findings.remedy: {type: str}
module talos_resource_info result findings.severity: {type: str}
module talos_resource_info result msg: {type: str}
module talos_resource_info result reason: {type: str}
module talos_resource_info result resources: {type: list, elements: dict}
module talos_resource_info result resources.metadata: {type: dict}
module talos_resource_info result resources.node: {type: str}
module talos_resource_info result resources.spec: {type: raw}
module talos_resource_info result steps: {type: list, elements: dict}
module talos_resource_info result steps.action: {type: str}
module talos_resource_info result steps.node: {type: str}
module talos_resource_info result steps.seconds: {type: float}
module talos_resource_info result steps.started: {type: str}
module talos_resource_info result unreachable_nodes: {type: list, elements: str}
module talos_rollback option cluster_data: {type: raw}
module talos_rollback option cluster_dir: {type: path}
module talos_rollback option cluster_name: {type: str}
module talos_rotate: {}
module talos_rotate group talos: {}
module talos_rotate option accept: {type: list, elements: str}
module talos_rotate option begin: {type: list, elements: str, choices: [talos_ca, kubernetes_ca, bootstrap_token, machine_token, service_account_key, encryption_key, etcd_ca]}
module talos_rotate option cluster_data: {type: raw}
module talos_rotate option cluster_dir: {type: path}
module talos_rotate option cluster_name: {type: str}
module talos_rotate option connect_timeout: {type: str}
module talos_rotate option context: {type: str, aliases: [talos_context]}
module talos_rotate option delete_options: {type: dict}
module talos_rotate option delete_options.delete_emptydir_data: {type: bool}
module talos_rotate option delete_options.disable_eviction: {type: bool, default: false}
module talos_rotate option delete_options.force: {type: bool, default: false}
module talos_rotate option delete_options.ignore_daemonsets: {type: bool}
module talos_rotate option delete_options.terminate_grace_period: {type: int}
module talos_rotate option delete_options.wait_sleep: {type: int}
module talos_rotate option delete_options.wait_timeout: {type: str}
module talos_rotate option drain: {type: bool, default: true}
module talos_rotate option drain_only: {type: bool, default: false}
module talos_rotate option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_rotate option endpoints: {type: list, elements: str}
module talos_rotate option keep_available: {type: bool, default: true}
module talos_rotate option kube_context: {type: str}
module talos_rotate option kubeconfig: {type: path}
module talos_rotate option kubeconfig_content: {type: str}
module talos_rotate option lock_duration: {type: str, default: 2m}
module talos_rotate option lock_token: {type: str}
module talos_rotate option lock_wait: {type: str}
module talos_rotate option node_timeout: {type: str, default: 10m}
module talos_rotate option owner: {type: str, default: talos_maintenance}
module talos_rotate option pod_timeout: {type: str, default: 2h}
module talos_rotate option reboot_timeout: {type: str, default: 20m}
module talos_rotate option refuse: {type: list, elements: str}
module talos_rotate option restart_pods: {type: bool, default: true}
module talos_rotate option rules: {type: list, elements: dict}
module talos_rotate option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_rotate option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_rotate option rules.order: {type: int, default: 0}
module talos_rotate option rules.selector: {type: str}
module talos_rotate option step: {type: str, required: true, choices: [accept, swap, drop, machine_token, finish]}
module talos_rotate option surge: {type: bool, default: false}
module talos_rotate option talosconfig: {type: path}
module talos_rotate option talosconfig_content: {type: str}
module talos_rotate option targets: {type: list, elements: str}
module talos_rotate option timeout: {type: str, default: 24h}
module talos_rotate option uncordon: {type: bool, default: true}
module talos_rotate option vault_id: {type: str}
module talos_rotate option wait_for_replacements: {type: bool, default: true}
module talos_rotate result back_at: {type: str}
module talos_rotate result changed: {type: bool}
module talos_rotate result findings: {type: list, elements: dict}
module talos_rotate result findings.code: {type: str}
module talos_rotate result findings.message: {type: str}
module talos_rotate result findings.node: {type: str}
module talos_rotate result findings.object: {type: str}
module talos_rotate result findings.remedy: {type: str}
module talos_rotate result findings.severity: {type: str}
module talos_rotate result msg: {type: str}
module talos_rotate result nodes: {type: list, elements: dict}
module talos_rotate result nodes.action: {type: str}
module talos_rotate result nodes.address: {type: str}
module talos_rotate result nodes.diagnosis: {type: dict}
module talos_rotate result nodes.diagnosis.address: {type: str}
module talos_rotate result nodes.diagnosis.errors: {type: list, elements: str}
module talos_rotate result nodes.diagnosis.events: {type: list, elements: dict}
module talos_rotate result nodes.diagnosis.events.kind: {type: str}
module talos_rotate result nodes.diagnosis.events.message: {type: str}
module talos_rotate result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_rotate result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_rotate result nodes.diagnosis.failing_services.message: {type: str}
module talos_rotate result nodes.diagnosis.failing_services.name: {type: str}
module talos_rotate result nodes.diagnosis.failing_services.state: {type: str}
module talos_rotate result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_rotate result nodes.diagnosis.reachable: {type: bool}
module talos_rotate result nodes.diagnosis.ready: {type: bool}
module talos_rotate result nodes.diagnosis.stage: {type: str}
module talos_rotate result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_rotate result nodes.from: {type: str}
module talos_rotate result nodes.image: {type: str}
module talos_rotate result nodes.name: {type: str}
module talos_rotate result nodes.role: {type: str}
module talos_rotate result nodes.schematic: {type: str}
module talos_rotate result nodes.status: {type: str}
module talos_rotate result nodes.to: {type: str}
module talos_rotate result nodes.version: {type: str}
module talos_rotate result reason: {type: str}
module talos_rotate result restarted: {type: list, elements: str}
module talos_rotate result steps: {type: list, elements: dict}
module talos_rotate result steps.action: {type: str}
module talos_rotate result steps.node: {type: str}
module talos_rotate result steps.seconds: {type: float}
module talos_rotate result steps.started: {type: str}
module talos_rotate_plan: {}
module talos_rotate_plan group talos: {}
module talos_rotate_plan option accept: {type: list, elements: str}
module talos_rotate_plan option batch_size: {type: str, default: "1"}
module talos_rotate_plan option cluster_data: {type: raw}
module talos_rotate_plan option cluster_dir: {type: path}
module talos_rotate_plan option cluster_name: {type: str}
module talos_rotate_plan option connect_timeout: {type: str}
module talos_rotate_plan option context: {type: str, aliases: [talos_context]}
module talos_rotate_plan option delete_options: {type: dict}
module talos_rotate_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_rotate_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_rotate_plan option delete_options.force: {type: bool, default: false}
module talos_rotate_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_rotate_plan option delete_options.terminate_grace_period: {type: int}
module talos_rotate_plan option delete_options.wait_sleep: {type: int}
module talos_rotate_plan option delete_options.wait_timeout: {type: str}
module talos_rotate_plan option drain: {type: bool, default: true}
module talos_rotate_plan option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_rotate_plan option endpoints: {type: list, elements: str}
module talos_rotate_plan option keep_available: {type: bool, default: true}
module talos_rotate_plan option kube_context: {type: str}
module talos_rotate_plan option kubeconfig: {type: path}
module talos_rotate_plan option kubeconfig_content: {type: str}
module talos_rotate_plan option node_timeout: {type: str, default: 10m}
module talos_rotate_plan option owner: {type: str, default: talos_maintenance}
module talos_rotate_plan option pod_timeout: {type: str, default: 2h}
module talos_rotate_plan option reboot_timeout: {type: str, default: 20m}
module talos_rotate_plan option refuse: {type: list, elements: str}
module talos_rotate_plan option restart_pods: {type: bool, default: true}
module talos_rotate_plan option rules: {type: list, elements: dict}
module talos_rotate_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_rotate_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_rotate_plan option rules.order: {type: int, default: 0}
module talos_rotate_plan option rules.selector: {type: str}
module talos_rotate_plan option secrets: {type: list, elements: str, default: [talos_ca, kubernetes_ca], choices: [talos_ca, kubernetes_ca, bootstrap_token, machine_token, service_account_key, encryption_key, etcd_ca]}
module talos_rotate_plan option surge: {type: bool, default: false}
module talos_rotate_plan option talosconfig: {type: path}
module talos_rotate_plan option talosconfig_content: {type: str}
module talos_rotate_plan option timeout: {type: str, default: 30m}
module talos_rotate_plan option vault_id: {type: str}
module talos_rotate_plan option wait_for_replacements: {type: bool, default: true}
module talos_rotate_plan result changed: {type: bool}
module talos_rotate_plan result endpoints: {type: list, elements: str}
module talos_rotate_plan result exclude: {type: list, elements: str}
module talos_rotate_plan result expected_seconds: {type: int}
module talos_rotate_plan result findings: {type: list, elements: dict}
module talos_rotate_plan result findings.code: {type: str}
module talos_rotate_plan result findings.message: {type: str}
module talos_rotate_plan result findings.node: {type: str}
module talos_rotate_plan result findings.object: {type: str}
module talos_rotate_plan result findings.remedy: {type: str}
module talos_rotate_plan result findings.severity: {type: str}
module talos_rotate_plan result hops: {type: list, elements: dict}
module talos_rotate_plan result hops.order: {type: list, elements: str}
module talos_rotate_plan result hops.version: {type: str}
module talos_rotate_plan result hops.waves: {type: list, elements: dict}
module talos_rotate_plan result hops.waves.accept: {type: list, elements: str}
module talos_rotate_plan result hops.waves.action: {type: str}
module talos_rotate_plan result hops.waves.boot_ids: {type: dict}
module talos_rotate_plan result hops.waves.canary: {type: bool}
module talos_rotate_plan result hops.waves.expected_seconds: {type: int}
module talos_rotate_plan result hops.waves.images: {type: dict}
module talos_rotate_plan result hops.waves.next_images: {type: dict}
module talos_rotate_plan result hops.waves.nodes: {type: list, elements: str}
module talos_rotate_plan result hops.waves.number: {type: int}
module talos_rotate_plan result hops.waves.of: {type: int}
module talos_rotate_plan result hops.waves.options: {type: dict}
module talos_rotate_plan result hops.waves.reboots: {type: bool}
module talos_rotate_plan result hops.waves.replan: {type: bool}
module talos_rotate_plan result hops.waves.role: {type: str}
module talos_rotate_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_rotate_plan result hops.waves.version: {type: str}
module talos_rotate_plan result images: {type: dict}
module talos_rotate_plan result limits: {type: list, elements: str}
module talos_rotate_plan result msg: {type: str}
module talos_rotate_plan result nodes: {type: list, elements: dict}
module talos_rotate_plan result nodes.action: {type: str}
module talos_rotate_plan result nodes.address: {type: str}
module talos_rotate_plan result nodes.diagnosis: {type: dict}
module talos_rotate_plan result nodes.diagnosis.address: {type: str}
module talos_rotate_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_rotate_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_rotate_plan result nodes.diagnosis.events.kind: {type: str}
module talos_rotate_plan result nodes.diagnosis.events.message: {type: str}
module talos_rotate_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_rotate_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_rotate_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_rotate_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_rotate_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_rotate_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_rotate_plan result nodes.diagnosis.reachable: {type: bool}
module talos_rotate_plan result nodes.diagnosis.ready: {type: bool}
module talos_rotate_plan result nodes.diagnosis.stage: {type: str}
module talos_rotate_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_rotate_plan result nodes.from: {type: str}
module talos_rotate_plan result nodes.image: {type: str}
module talos_rotate_plan result nodes.name: {type: str}
module talos_rotate_plan result nodes.role: {type: str}
module talos_rotate_plan result nodes.schematic: {type: str}
module talos_rotate_plan result nodes.status: {type: str}
module talos_rotate_plan result nodes.to: {type: str}
module talos_rotate_plan result nodes.version: {type: str}
module talos_rotate_plan result open_operation: {type: str}
module talos_rotate_plan result open_target: {type: str}
module talos_rotate_plan result operation: {type: str}
module talos_rotate_plan result pending: {type: bool}
module talos_rotate_plan result pods: {type: list, elements: str}
module talos_rotate_plan result reason: {type: str}
module talos_rotate_plan result rotates: {type: list, elements: str}
module talos_rotate_plan result skipped: {type: list, elements: str}
module talos_rotate_plan result start_accept: {type: list, elements: str}
module talos_rotate_plan result start_exclude: {type: list, elements: str}
module talos_rotate_plan result steps: {type: list, elements: dict}
module talos_rotate_plan result steps.action: {type: str}
module talos_rotate_plan result steps.node: {type: str}
module talos_rotate_plan result steps.seconds: {type: float}
module talos_rotate_plan result steps.started: {type: str}
module talos_rotate_plan result table: {type: list, elements: str}
module talos_rotate_plan result target: {type: str}
module talos_rotate_plan result unfinished: {type: list, elements: str}
module talos_rotate_plan result wave_count: {type: int}
module talos_run_start: {}
module talos_run_start group talos: {}
module talos_run_start option accept: {type: list, elements: str}
module talos_run_start option cluster_data: {type: raw}
module talos_run_start option cluster_dir: {type: path}
module talos_run_start option cluster_name: {type: str}
module talos_run_start option connect_timeout: {type: str}
module talos_run_start option context: {type: str, aliases: [talos_context]}
module talos_run_start option endpoints: {type: list, elements: str}
module talos_run_start option hosts: {type: list, elements: dict}
module talos_run_start option hosts.address: {type: str}
module talos_run_start option hosts.kind: {type: str, choices: [controller, cluster, node]}
module talos_run_start option hosts.name: {type: str, required: true}
module talos_run_start option hosts.node: {type: str}
module talos_run_start option hosts.place: {type: str, default: batch, choices: [batch, play, inventory]}
module talos_run_start option hosts.settings: {type: dict}
module talos_run_start option kube_context: {type: str}
module talos_run_start option kubeconfig: {type: path}
module talos_run_start option kubeconfig_content: {type: str}
module talos_run_start option refuse: {type: list, elements: str}
module talos_run_start option settings: {type: dict, required: true}
module talos_run_start option talosconfig: {type: path}
module talos_run_start option talosconfig_content: {type: str}
module talos_run_start option variables: {type: list, elements: str}
module talos_run_start result attended: {type: bool}
module talos_run_start result changed: {type: bool}
module talos_run_start result cluster: {type: str}
module talos_run_start result findings: {type: list, elements: dict}
module talos_run_start result findings.code: {type: str}
module talos_run_start result findings.message: {type: str}
module talos_run_start result findings.node: {type: str}
module talos_run_start result findings.object: {type: str}
module talos_run_start result findings.remedy: {type: str}
module talos_run_start result findings.severity: {type: str}
module talos_run_start result gates: {type: list, elements: raw}
module talos_run_start result hosts: {type: dict}
module talos_run_start result idle: {type: bool}
module talos_run_start result msg: {type: str}
module talos_run_start result policy: {type: dict}
module talos_run_start result reason: {type: str}
module talos_run_start result schedules: {type: dict}
module talos_run_start result schedules.confirm: {type: bool}
module talos_run_start result schedules.confirm_waves: {type: bool}
module talos_run_start result schedules.health_timeout: {type: str}
module talos_run_start result schedules.hooks: {type: dict}
module talos_run_start result schedules.hooks.after_run: {type: list, elements: raw}
module talos_run_start result schedules.hooks.after_wave: {type: list, elements: raw}
module talos_run_start result schedules.hooks.before_reboot: {type: list, elements: raw}
module talos_run_start result schedules.hooks.before_run: {type: list, elements: raw}
module talos_run_start result schedules.hooks.before_wave: {type: list, elements: raw}
module talos_run_start result schedules.hooks.on_failure: {type: list, elements: raw}
module talos_run_start result schedules.report: {type: str}
module talos_run_start result schedules.snapshot_dest: {type: str}
module talos_run_start result schedules.soak: {type: str}
module talos_run_start result schedules.support_bundle: {type: str}
module talos_run_start result schedules.window: {type: raw}
module talos_run_start result selection: {type: dict}
module talos_run_start result steps: {type: list, elements: dict}
module talos_run_start result steps.action: {type: str}
module talos_run_start result steps.node: {type: str}
module talos_run_start result steps.seconds: {type: float}
module talos_run_start result steps.started: {type: str}
module talos_run_start result table: {type: list, elements: str}
module talos_run_start result tasks: {type: str}
module talos_schematic: {}
module talos_schematic option accept: {type: list, elements: str}
module talos_schematic option content: {type: raw}
module talos_schematic option extensions: {type: list, elements: str}
module talos_schematic option factory: {type: str}
module talos_schematic option factory_ca: {type: str}
module talos_schematic option factory_password: {type: str}
module talos_schematic option factory_url: {type: str}
module talos_schematic option factory_username: {type: str}
module talos_schematic option offline: {type: bool, default: false}
module talos_schematic option platform: {type: str, default: metal}
module talos_schematic option refuse: {type: list, elements: str}
module talos_schematic option secure_boot: {type: bool, default: false}
module talos_schematic option src: {type: path}
module talos_schematic option timeout: {type: str, default: 5m}
module talos_schematic option version: {type: str}
module talos_schematic option via: {type: list, elements: str}
module talos_schematic result changed: {type: bool}
module talos_schematic result extensions: {type: list, elements: str}
module talos_schematic result findings: {type: list, elements: dict}
module talos_schematic result findings.code: {type: str}
module talos_schematic result findings.message: {type: str}
module talos_schematic result findings.node: {type: str}
module talos_schematic result findings.object: {type: str}
module talos_schematic result findings.remedy: {type: str}
module talos_schematic result findings.severity: {type: str}
module talos_schematic result id: {type: str}
module talos_schematic result installer: {type: str}
module talos_schematic result msg: {type: str}
module talos_schematic result reason: {type: str}
module talos_schematic result steps: {type: list, elements: dict}
module talos_schematic result steps.action: {type: str}
module talos_schematic result steps.node: {type: str}
module talos_schematic result steps.seconds: {type: float}
module talos_schematic result steps.started: {type: str}
module talos_secrets: {}
module talos_secrets group talos: {}
module talos_secrets option accept: {type: list, elements: str}
module talos_secrets option cluster_data: {type: raw}
module talos_secrets option cluster_dir: {type: path}
module talos_secrets option cluster_name: {type: str}
module talos_secrets option connect_timeout: {type: str}
module talos_secrets option content: {type: raw}
module talos_secrets option context: {type: str, aliases: [talos_context]}
module talos_secrets option dest: {type: path, aliases: [path]}
module talos_secrets option encryption: {type: str, default: auto, choices: [auto, plain, sops, vault]}
module talos_secrets option endpoints: {type: list, elements: str}
module talos_secrets option kube_context: {type: str}
module talos_secrets option kubeconfig: {type: path}
module talos_secrets option kubeconfig_content: {type: str}
module talos_secrets option node: {type: str, aliases: [from_node]}
module talos_secrets option recover: {type: bool, default: false}
module talos_secrets option refuse: {type: list, elements: str}
module talos_secrets option src: {type: path}
module talos_secrets option talosconfig: {type: path}
module talos_secrets option talosconfig_content: {type: str}
module talos_secrets option timeout: {type: str, default: 5m}
module talos_secrets option vault_id: {type: str}
module talos_secrets result changed: {type: bool}
module talos_secrets result cluster_id: {type: str}
module talos_secrets result dest: {type: str}
module talos_secrets result encryption: {type: str}
module talos_secrets result findings: {type: list, elements: dict}
module talos_secrets result findings.code: {type: str}
module talos_secrets result findings.message: {type: str}
module talos_secrets result findings.node: {type: str}
module talos_secrets result findings.object: {type: str}
module talos_secrets result findings.remedy: {type: str}
module talos_secrets result findings.severity: {type: str}
module talos_secrets result msg: {type: str}
module talos_secrets result reason: {type: str}
module talos_secrets result steps: {type: list, elements: dict}
module talos_secrets result steps.action: {type: str}
module talos_secrets result steps.node: {type: str}
module talos_secrets result steps.seconds: {type: float}
module talos_secrets result steps.started: {type: str}
module talos_shutdown: {}
module talos_shutdown group talos: {}
module talos_shutdown option accept: {type: list, elements: str}
module talos_shutdown option cluster_data: {type: raw}
module talos_shutdown option cluster_dir: {type: path}
module talos_shutdown option cluster_name: {type: str}
module talos_shutdown option connect_timeout: {type: str}
module talos_shutdown option context: {type: str, aliases: [talos_context]}
module talos_shutdown option deadline: {type: str}
module talos_shutdown option delete_options: {type: dict}
module talos_shutdown option delete_options.delete_emptydir_data: {type: bool}
module talos_shutdown option delete_options.disable_eviction: {type: bool, default: false}
module talos_shutdown option delete_options.force: {type: bool, default: false}
module talos_shutdown option delete_options.ignore_daemonsets: {type: bool}
module talos_shutdown option delete_options.terminate_grace_period: {type: int}
module talos_shutdown option delete_options.wait_sleep: {type: int}
module talos_shutdown option delete_options.wait_timeout: {type: str}
module talos_shutdown option drain: {type: bool, default: true}
module talos_shutdown option endpoints: {type: list, elements: str}
module talos_shutdown option keep_available: {type: bool, default: true}
module talos_shutdown option kube_context: {type: str}
module talos_shutdown option kubeconfig: {type: path}
module talos_shutdown option kubeconfig_content: {type: str}
module talos_shutdown option lock_duration: {type: str, default: 2m}
module talos_shutdown option lock_token: {type: str}
module talos_shutdown option lock_wait: {type: str}
module talos_shutdown option node_timeout: {type: str, default: 15m}
module talos_shutdown option nodes: {type: list, elements: str, aliases: [node]}
module talos_shutdown option power_off_time: {type: str, default: 45s}
module talos_shutdown option record_dir: {type: path, default: ~/.talos/shutdowns}
module talos_shutdown option refuse: {type: list, elements: str}
module talos_shutdown option rules: {type: list, elements: dict}
module talos_shutdown option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_shutdown option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_shutdown option rules.order: {type: int, default: 0}
module talos_shutdown option rules.selector: {type: str}
module talos_shutdown option snapshot: {type: bool, default: true}
module talos_shutdown option snapshot_dest: {type: path, default: ~/.talos/backups}
module talos_shutdown option started: {type: str}
module talos_shutdown option storage_nodes: {type: list, elements: str}
module talos_shutdown option surge: {type: bool, default: false}
module talos_shutdown option talosconfig: {type: path}
module talos_shutdown option talosconfig_content: {type: str}
module talos_shutdown option timeout: {type: str, default: 2h}
module talos_shutdown option wait_for_replacements: {type: bool, default: true}
module talos_shutdown option whole_cluster: {type: bool, default: false}
module talos_shutdown result changed: {type: bool}
module talos_shutdown result findings: {type: list, elements: dict}
module talos_shutdown result findings.code: {type: str}
module talos_shutdown result findings.message: {type: str}
module talos_shutdown result findings.node: {type: str}
module talos_shutdown result findings.object: {type: str}
module talos_shutdown result findings.remedy: {type: str}
module talos_shutdown result findings.severity: {type: str}
module talos_shutdown result machines: {type: list, elements: dict}
module talos_shutdown result machines.address: {type: str}
module talos_shutdown result machines.group: {type: str}
module talos_shutdown result machines.macs: {type: list, elements: str}
module talos_shutdown result machines.name: {type: str}
module talos_shutdown result machines.state: {type: str}
module talos_shutdown result machines.was_down: {type: bool}
module talos_shutdown result msg: {type: str}
module talos_shutdown result reason: {type: str}
module talos_shutdown result record: {type: str}
module talos_shutdown result snapshot: {type: str}
module talos_shutdown result steps: {type: list, elements: dict}
module talos_shutdown result steps.action: {type: str}
module talos_shutdown result steps.node: {type: str}
module talos_shutdown result steps.seconds: {type: float}
module talos_shutdown result steps.started: {type: str}
module talos_shutdown result table: {type: list, elements: str}
module talos_start: {}
module talos_start group talos: {}
module talos_start option accept: {type: list, elements: str}
module talos_start option cluster_data: {type: raw}
module talos_start option cluster_dir: {type: path}
module talos_start option cluster_name: {type: str}
module talos_start option connect_timeout: {type: str}
module talos_start option context: {type: str, aliases: [talos_context]}
module talos_start option endpoints: {type: list, elements: str}
module talos_start option groups: {type: list, elements: str, default: [controlplane, storage, workers], choices: [controlplane, storage, workers]}
module talos_start option kube_context: {type: str}
module talos_start option kubeconfig: {type: path}
module talos_start option kubeconfig_content: {type: str}
module talos_start option list_only: {type: bool, default: false}
module talos_start option lock_duration: {type: str, default: 2m}
module talos_start option lock_token: {type: str}
module talos_start option lock_wait: {type: str}
module talos_start option node_timeout: {type: str, default: 15m}
module talos_start option nodes: {type: list, elements: str, aliases: [node]}
module talos_start option record_dir: {type: path, default: ~/.talos/shutdowns}
module talos_start option refuse: {type: list, elements: str}
module talos_start option skip: {type: list, elements: str}
module talos_start option talosconfig: {type: path}
module talos_start option talosconfig_content: {type: str}
module talos_start option timeout: {type: str, default: 2h}
module talos_start option uncordon: {type: bool, default: true}
module talos_start option wake_on_lan: {type: str}
module talos_start result changed: {type: bool}
module talos_start result exclude: {type: list, elements: str}
module talos_start result findings: {type: list, elements: dict}
module talos_start result findings.code: {type: str}
module talos_start result findings.message: {type: str}
module talos_start result findings.node: {type: str}
module talos_start result findings.object: {type: str}
module talos_start result findings.remedy: {type: str}
module talos_start result findings.severity: {type: str}
module talos_start result machines: {type: list, elements: dict}
module talos_start result machines.address: {type: str}
module talos_start result machines.group: {type: str}
module talos_start result machines.macs: {type: list, elements: str}
module talos_start result machines.name: {type: str}
module talos_start result machines.state: {type: str}
module talos_start result machines.was_down: {type: bool}
module talos_start result msg: {type: str}
module talos_start result found_off: {type: list, elements: dict}
module talos_start result found_off.address: {type: str}
module talos_start result found_off.group: {type: str}
module talos_start result found_off.macs: {type: list, elements: str}
module talos_start result found_off.name: {type: str}
module talos_start result found_off.was_down: {type: bool}
module talos_start result reason: {type: str}
module talos_start result record: {type: str}
module talos_start result snapshot: {type: str}
module talos_start result steps: {type: list, elements: dict}
module talos_start result steps.action: {type: str}
module talos_start result steps.node: {type: str}
module talos_start result steps.seconds: {type: float}
module talos_start result steps.started: {type: str}
module talos_start result table: {type: list, elements: str}
module talos_start result uncordoned: {type: list, elements: str}
module talos_status: {}
module talos_status group talos: {}
module talos_status option accept: {type: list, elements: str}
module talos_status option cluster_data: {type: raw}
module talos_status option cluster_dir: {type: path}
module talos_status option cluster_name: {type: str}
module talos_status option connect_timeout: {type: str}
module talos_status option context: {type: str, aliases: [talos_context]}
module talos_status option endpoints: {type: list, elements: str}
module talos_status option kube_context: {type: str}
module talos_status option kubeconfig: {type: path}
module talos_status option kubeconfig_content: {type: str}
module talos_status option refuse: {type: list, elements: str}
module talos_status option talosconfig: {type: path}
module talos_status option talosconfig_content: {type: str}
module talos_status result changed: {type: bool}
module talos_status result cluster: {type: str}
module talos_status result etcd: {type: dict}
module talos_status result etcd.healthy: {type: int}
module talos_status result etcd.members: {type: list, elements: dict}
module talos_status result etcd.members.address: {type: str}
module talos_status result etcd.members.alive: {type: bool}
module talos_status result etcd.members.healthy: {type: bool}
module talos_status result etcd.members.id: {type: str}
module talos_status result etcd.members.lag: {type: int}
module talos_status result etcd.members.leader: {type: bool}
module talos_status result etcd.members.learner: {type: bool}
module talos_status result etcd.members.name: {type: str}
module talos_status result etcd.members.node: {type: str}
module talos_status result etcd.members.peer_urls: {type: list, elements: str}
module talos_status result etcd.members.problem: {type: str}
module talos_status result etcd.members.raft_index: {type: int}
module talos_status result etcd.members.size: {type: int}
module talos_status result etcd.members.size_in_use: {type: int}
module talos_status result etcd.members.version: {type: str}
module talos_status result etcd.quorum: {type: bool}
module talos_status result etcd.voters: {type: int}
module talos_status result findings: {type: list, elements: dict}
module talos_status result findings.code: {type: str}
module talos_status result findings.message: {type: str}
module talos_status result findings.node: {type: str}
module talos_status result findings.object: {type: str}
module talos_status result findings.remedy: {type: str}
module talos_status result findings.severity: {type: str}
module talos_status result idle: {type: bool}
module talos_status result in_flight: {type: list, elements: dict}
module talos_status result in_flight.action: {type: str}
module talos_status result in_flight.from: {type: str}
module talos_status result in_flight.node: {type: str}
module talos_status result in_flight.since: {type: str}
module talos_status result in_flight.to: {type: str}
module talos_status result kubernetes: {type: dict}
module talos_status result kubernetes.problem: {type: str}
module talos_status result kubernetes.reachable: {type: bool}
module talos_status result kubernetes.unready_workloads: {type: list, elements: str}
module talos_status result lock: {type: dict}
module talos_status result lock.expires: {type: str}
module talos_status result lock.name: {type: str}
module talos_status result lock.since: {type: str}
module talos_status result msg: {type: str}
module talos_status result next: {type: list, elements: dict}
module talos_status result next.command: {type: str}
module talos_status result next.text: {type: str}
module talos_status result nodes: {type: list, elements: dict}
module talos_status result nodes.address: {type: str}
module talos_status result nodes.cordon_owner: {type: str}
module talos_status result nodes.cordoned: {type: bool}
module talos_status result nodes.kubernetes_version: {type: str}
module talos_status result nodes.name: {type: str}
module talos_status result nodes.problem: {type: str}
module talos_status result nodes.reachable: {type: bool}
module talos_status result nodes.role: {type: str}
module talos_status result nodes.version: {type: str}
module talos_status result operation: {type: dict}
module talos_status result operation.done: {type: list, elements: str}
module talos_status result operation.kind: {type: str}
module talos_status result operation.started: {type: str}
module talos_status result operation.target: {type: str}
module talos_status result reason: {type: str}
module talos_status result steps: {type: list, elements: dict}
module talos_status result steps.action: {type: str}
module talos_status result steps.node: {type: str}
module talos_status result steps.seconds: {type: float}
module talos_status result steps.started: {type: str}
module talos_status result table: {type: list, elements: str}
module talos_support_bundle: {}
module talos_support_bundle group talos: {}
module talos_support_bundle option accept: {type: list, elements: str}
module talos_support_bundle option cluster_data: {type: raw}
module talos_support_bundle option cluster_dir: {type: path}
module talos_support_bundle option cluster_name: {type: str}
module talos_support_bundle option connect_timeout: {type: str}
module talos_support_bundle option context: {type: str, aliases: [talos_context]}
module talos_support_bundle option dest: {type: path, required: true}
module talos_support_bundle option endpoints: {type: list, elements: str}
module talos_support_bundle option kube_context: {type: str}
module talos_support_bundle option kubeconfig: {type: path}
module talos_support_bundle option kubeconfig_content: {type: str}
module talos_support_bundle option nodes: {type: list, elements: str, aliases: [node]}
module talos_support_bundle option plan: {type: dict}
module talos_support_bundle option refuse: {type: list, elements: str}
module talos_support_bundle option talosconfig: {type: path}
module talos_support_bundle option talosconfig_content: {type: str}
module talos_support_bundle option timeout: {type: str, default: 1h}
module talos_support_bundle result changed: {type: bool}
module talos_support_bundle result collected: {type: list, elements: str}
module talos_support_bundle result dest: {type: str}
module talos_support_bundle result findings: {type: list, elements: dict}
module talos_support_bundle result findings.code: {type: str}
module talos_support_bundle result findings.message: {type: str}
module talos_support_bundle result findings.node: {type: str}
module talos_support_bundle result findings.object: {type: str}
module talos_support_bundle result findings.remedy: {type: str}
module talos_support_bundle result findings.severity: {type: str}
module talos_support_bundle result missing: {type: list, elements: str}
module talos_support_bundle result msg: {type: str}
module talos_support_bundle result reason: {type: str}
module talos_support_bundle result size: {type: int}
module talos_support_bundle result steps: {type: list, elements: dict}
module talos_support_bundle result steps.action: {type: str}
module talos_support_bundle result steps.node: {type: str}
module talos_support_bundle result steps.seconds: {type: float}
module talos_support_bundle result steps.started: {type: str}
module talos_upgrade option api: {type: str, default: auto, choices: [auto, lifecycle]}
module talos_upgrade option cluster_data: {type: raw}
module talos_upgrade option cluster_dir: {type: path}
module talos_upgrade option cluster_name: {type: str}
module talos_upgrade option extensions: {type: list, elements: str}
module talos_upgrade option factory_ca: {type: str}
module talos_upgrade option factory_password: {type: str}
module talos_upgrade option factory_url: {type: str}
module talos_upgrade option factory_username: {type: str}
module talos_upgrade option hosts: {type: dict}
module talos_upgrade option hosts.extensions: {type: list, elements: str}
module talos_upgrade option hosts.image: {type: str}
module talos_upgrade option hosts.schematic: {type: str}
module talos_upgrade option node_extensions: {type: dict}
module talos_upgrade option pool_extensions: {type: dict}
module talos_upgrade option pull_ahead: {type: dict}
module talos_upgrade_cluster_plan: {}
module talos_upgrade_cluster_plan group talos: {}
module talos_upgrade_cluster_plan option accept: {type: list, elements: str}
module talos_upgrade_cluster_plan option cluster_data: {type: raw}
module talos_upgrade_cluster_plan option cluster_dir: {type: path}
module talos_upgrade_cluster_plan option cluster_name: {type: str}
module talos_upgrade_cluster_plan option connect_timeout: {type: str}
module talos_upgrade_cluster_plan option context: {type: str, aliases: [talos_context]}
module talos_upgrade_cluster_plan option endpoints: {type: list, elements: str}
module talos_upgrade_cluster_plan option kube_context: {type: str}
module talos_upgrade_cluster_plan option kubeconfig: {type: path}
module talos_upgrade_cluster_plan option kubeconfig_content: {type: str}
module talos_upgrade_cluster_plan option kubernetes: {type: dict}
module talos_upgrade_cluster_plan option kubernetes.batch_size: {type: str, default: "1"}
module talos_upgrade_cluster_plan option kubernetes.component_timeout: {type: str, default: 5m}
module talos_upgrade_cluster_plan option kubernetes.delete_options: {type: dict}
module talos_upgrade_cluster_plan option kubernetes.delete_options.delete_emptydir_data: {type: bool}
module talos_upgrade_cluster_plan option kubernetes.delete_options.disable_eviction: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.delete_options.force: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.delete_options.ignore_daemonsets: {type: bool}
module talos_upgrade_cluster_plan option kubernetes.delete_options.terminate_grace_period: {type: int}
module talos_upgrade_cluster_plan option kubernetes.delete_options.wait_sleep: {type: int}
module talos_upgrade_cluster_plan option kubernetes.delete_options.wait_timeout: {type: str}
module talos_upgrade_cluster_plan option kubernetes.drain: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.keep_available: {type: bool, default: true}
module talos_upgrade_cluster_plan option kubernetes.manifests: {type: str, default: talos, choices: [talos, all, none]}
module talos_upgrade_cluster_plan option kubernetes.owner: {type: str, default: talos_k8s_upgrade}
module talos_upgrade_cluster_plan option kubernetes.pin: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.prune: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.rules: {type: list, elements: dict}
module talos_upgrade_cluster_plan option kubernetes.rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_upgrade_cluster_plan option kubernetes.rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_upgrade_cluster_plan option kubernetes.rules.order: {type: int, default: 0}
module talos_upgrade_cluster_plan option kubernetes.rules.selector: {type: str}
module talos_upgrade_cluster_plan option kubernetes.surge: {type: bool, default: false}
module talos_upgrade_cluster_plan option kubernetes.take_over: {type: list, elements: str}
module talos_upgrade_cluster_plan option kubernetes.timeout: {type: str}
module talos_upgrade_cluster_plan option kubernetes.version: {type: str}
module talos_upgrade_cluster_plan option kubernetes.via: {type: list, elements: str}
module talos_upgrade_cluster_plan option kubernetes.wait_for_replacements: {type: bool, default: true}
module talos_upgrade_cluster_plan option kubernetes_version: {type: str, required: true}
module talos_upgrade_cluster_plan option kubernetes_via: {type: list, elements: str}
module talos_upgrade_cluster_plan option order: {type: list, elements: str}
module talos_upgrade_cluster_plan option refuse: {type: list, elements: str}
module talos_upgrade_cluster_plan option skip: {type: list, elements: str}
module talos_upgrade_cluster_plan option talos: {type: dict}
module talos_upgrade_cluster_plan option talos.api: {type: str, default: auto, choices: [auto, lifecycle]}
module talos_upgrade_cluster_plan option talos.batch_size: {type: str, default: "1"}
module talos_upgrade_cluster_plan option talos.canary: {type: bool, default: true}
module talos_upgrade_cluster_plan option talos.delete_options: {type: dict}
module talos_upgrade_cluster_plan option talos.delete_options.delete_emptydir_data: {type: bool}
module talos_upgrade_cluster_plan option talos.delete_options.disable_eviction: {type: bool, default: false}
module talos_upgrade_cluster_plan option talos.delete_options.force: {type: bool, default: false}
module talos_upgrade_cluster_plan option talos.delete_options.ignore_daemonsets: {type: bool}
module talos_upgrade_cluster_plan option talos.delete_options.terminate_grace_period: {type: int}
module talos_upgrade_cluster_plan option talos.delete_options.wait_sleep: {type: int}
module talos_upgrade_cluster_plan option talos.delete_options.wait_timeout: {type: str}
module talos_upgrade_cluster_plan option talos.drain: {type: bool, default: true}
module talos_upgrade_cluster_plan option talos.extensions: {type: list, elements: str}
module talos_upgrade_cluster_plan option talos.factory: {type: str}
module talos_upgrade_cluster_plan option talos.factory_ca: {type: str}
module talos_upgrade_cluster_plan option talos.factory_password: {type: str}
module talos_upgrade_cluster_plan option talos.factory_url: {type: str}
module talos_upgrade_cluster_plan option talos.factory_username: {type: str}
module talos_upgrade_cluster_plan option talos.hosts: {type: dict}
module talos_upgrade_cluster_plan option talos.hosts.extensions: {type: list, elements: str}
module talos_upgrade_cluster_plan option talos.hosts.image: {type: str}
module talos_upgrade_cluster_plan option talos.hosts.schematic: {type: str}
module talos_upgrade_cluster_plan option talos.image: {type: str}
module talos_upgrade_cluster_plan option talos.images: {type: dict}
module talos_upgrade_cluster_plan option talos.keep_available: {type: bool, default: true}
module talos_upgrade_cluster_plan option talos.node_extensions: {type: dict}
module talos_upgrade_cluster_plan option talos.owner: {type: str, default: talos_maintenance}
module talos_upgrade_cluster_plan option talos.pool_extensions: {type: dict}
module talos_upgrade_cluster_plan option talos.reboot_timeout: {type: str, default: 20m}
module talos_upgrade_cluster_plan option talos.rules: {type: list, elements: dict}
module talos_upgrade_cluster_plan option talos.rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_upgrade_cluster_plan option talos.rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_upgrade_cluster_plan option talos.rules.order: {type: int, default: 0}
module talos_upgrade_cluster_plan option talos.rules.selector: {type: str}
module talos_upgrade_cluster_plan option talos.schematic: {type: str}
module talos_upgrade_cluster_plan option talos.surge: {type: bool, default: false}
module talos_upgrade_cluster_plan option talos.version: {type: str}
module talos_upgrade_cluster_plan option talos.wait_for_replacements: {type: bool, default: true}
module talos_upgrade_cluster_plan option talos_version: {type: str, required: true}
module talos_upgrade_cluster_plan option talos_via: {type: list, elements: str}
module talos_upgrade_cluster_plan option talosconfig: {type: path}
module talos_upgrade_cluster_plan option talosconfig_content: {type: str}
module talos_upgrade_cluster_plan option timeout: {type: str, default: 30m}
module talos_upgrade_cluster_plan result changed: {type: bool}
module talos_upgrade_cluster_plan result endpoints: {type: list, elements: str}
module talos_upgrade_cluster_plan result exclude: {type: list, elements: str}
module talos_upgrade_cluster_plan result expected_seconds: {type: int}
module talos_upgrade_cluster_plan result findings: {type: list, elements: dict}
module talos_upgrade_cluster_plan result findings.code: {type: str}
module talos_upgrade_cluster_plan result findings.message: {type: str}
module talos_upgrade_cluster_plan result findings.node: {type: str}
module talos_upgrade_cluster_plan result findings.object: {type: str}
module talos_upgrade_cluster_plan result findings.remedy: {type: str}
module talos_upgrade_cluster_plan result findings.severity: {type: str}
module talos_upgrade_cluster_plan result from_version: {type: str}
module talos_upgrade_cluster_plan result hops: {type: list, elements: dict}
module talos_upgrade_cluster_plan result hops.order: {type: list, elements: str}
module talos_upgrade_cluster_plan result hops.version: {type: str}
module talos_upgrade_cluster_plan result hops.waves: {type: list, elements: dict}
module talos_upgrade_cluster_plan result hops.waves.accept: {type: list, elements: str}
module talos_upgrade_cluster_plan result hops.waves.action: {type: str}
module talos_upgrade_cluster_plan result hops.waves.boot_ids: {type: dict}
module talos_upgrade_cluster_plan result hops.waves.canary: {type: bool}
module talos_upgrade_cluster_plan result hops.waves.expected_seconds: {type: int}
module talos_upgrade_cluster_plan result hops.waves.images: {type: dict}
module talos_upgrade_cluster_plan result hops.waves.next_images: {type: dict}
module talos_upgrade_cluster_plan result hops.waves.nodes: {type: list, elements: str}
module talos_upgrade_cluster_plan result hops.waves.number: {type: int}
module talos_upgrade_cluster_plan result hops.waves.of: {type: int}
module talos_upgrade_cluster_plan result hops.waves.options: {type: dict}
module talos_upgrade_cluster_plan result hops.waves.reboots: {type: bool}
module talos_upgrade_cluster_plan result hops.waves.replan: {type: bool}
module talos_upgrade_cluster_plan result hops.waves.role: {type: str}
module talos_upgrade_cluster_plan result hops.waves.unfinished: {type: list, elements: str}
module talos_upgrade_cluster_plan result hops.waves.version: {type: str}
module talos_upgrade_cluster_plan result images: {type: dict}
module talos_upgrade_cluster_plan result limits: {type: list, elements: str}
module talos_upgrade_cluster_plan result msg: {type: str}
module talos_upgrade_cluster_plan result nodes: {type: list, elements: dict}
module talos_upgrade_cluster_plan result nodes.action: {type: str}
module talos_upgrade_cluster_plan result nodes.address: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis: {type: dict}
module talos_upgrade_cluster_plan result nodes.diagnosis.address: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.errors: {type: list, elements: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.events: {type: list, elements: dict}
module talos_upgrade_cluster_plan result nodes.diagnosis.events.kind: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.events.message: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.failing_services: {type: list, elements: dict}
module talos_upgrade_cluster_plan result nodes.diagnosis.failing_services.log: {type: list, elements: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.failing_services.message: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.failing_services.name: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.failing_services.state: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.kernel_log: {type: list, elements: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.reachable: {type: bool}
module talos_upgrade_cluster_plan result nodes.diagnosis.ready: {type: bool}
module talos_upgrade_cluster_plan result nodes.diagnosis.stage: {type: str}
module talos_upgrade_cluster_plan result nodes.diagnosis.unmet_conditions: {type: list, elements: str}
module talos_upgrade_cluster_plan result nodes.from: {type: str}
module talos_upgrade_cluster_plan result nodes.image: {type: str}
module talos_upgrade_cluster_plan result nodes.name: {type: str}
module talos_upgrade_cluster_plan result nodes.role: {type: str}
module talos_upgrade_cluster_plan result nodes.schematic: {type: str}
module talos_upgrade_cluster_plan result nodes.status: {type: str}
module talos_upgrade_cluster_plan result nodes.to: {type: str}
module talos_upgrade_cluster_plan result nodes.version: {type: str}
module talos_upgrade_cluster_plan result open_operation: {type: str}
module talos_upgrade_cluster_plan result open_target: {type: str}
module talos_upgrade_cluster_plan result operation: {type: str}
module talos_upgrade_cluster_plan result pending: {type: bool}
module talos_upgrade_cluster_plan result reason: {type: str}
module talos_upgrade_cluster_plan result skipped: {type: list, elements: str}
module talos_upgrade_cluster_plan result start_accept: {type: list, elements: str}
module talos_upgrade_cluster_plan result start_exclude: {type: list, elements: str}
module talos_upgrade_cluster_plan result steps: {type: list, elements: dict}
module talos_upgrade_cluster_plan result steps.action: {type: str}
module talos_upgrade_cluster_plan result steps.node: {type: str}
module talos_upgrade_cluster_plan result steps.seconds: {type: float}
module talos_upgrade_cluster_plan result steps.started: {type: str}
module talos_upgrade_cluster_plan result table: {type: list, elements: str}
module talos_upgrade_cluster_plan result target: {type: str}
module talos_upgrade_cluster_plan result unfinished: {type: list, elements: str}
module talos_upgrade_cluster_plan result up_to_date: {type: bool}
module talos_upgrade_cluster_plan result version: {type: str}
module talos_upgrade_cluster_plan result wave_count: {type: int}
module talos_upgrade_plan option api: {type: str, default: auto, choices: [auto, lifecycle]}
module talos_upgrade_plan option cluster_data: {type: raw}
module talos_upgrade_plan option cluster_dir: {type: path}
module talos_upgrade_plan option cluster_name: {type: str}
module talos_upgrade_plan option extensions: {type: list, elements: str}
module talos_upgrade_plan option factory_ca: {type: str}
module talos_upgrade_plan option factory_password: {type: str}
module talos_upgrade_plan option factory_url: {type: str}
module talos_upgrade_plan option factory_username: {type: str}
module talos_upgrade_plan option hosts: {type: dict}
module talos_upgrade_plan option hosts.extensions: {type: list, elements: str}
module talos_upgrade_plan option hosts.image: {type: str}
module talos_upgrade_plan option hosts.schematic: {type: str}
module talos_upgrade_plan option node_extensions: {type: dict}
module talos_upgrade_plan option order: {type: list, elements: str}
module talos_upgrade_plan option pool_extensions: {type: dict}
module talos_upgrade_plan result exclude: {type: list, elements: str}
module talos_upgrade_plan result expected_seconds: {type: int}
module talos_upgrade_plan result hops.order: {type: list, elements: str}
module talos_upgrade_plan result hops.waves.accept: {type: list, elements: str}
module talos_upgrade_plan result hops.waves.canary: {type: bool}
module talos_upgrade_plan result hops.waves.expected_seconds: {type: int}
module talos_upgrade_plan result hops.waves.next_images: {type: dict}
module talos_upgrade_plan result hops.waves.number: {type: int}
module talos_upgrade_plan result hops.waves.of: {type: int}
module talos_upgrade_plan result hops.waves.options: {type: dict}
module talos_upgrade_plan result hops.waves.reboots: {type: bool}
module talos_upgrade_plan result hops.waves.replan: {type: bool}
module talos_upgrade_plan result hops.waves.role: {type: str}
module talos_upgrade_plan result limits: {type: list, elements: str}
module talos_upgrade_plan result operation: {type: str}
module talos_upgrade_plan result pending: {type: bool}
module talos_upgrade_plan result start_accept: {type: list, elements: str}
module talos_upgrade_plan result start_exclude: {type: list, elements: str}
module talos_upgrade_plan result target: {type: str}
module talos_upgrade_plan result wave_count: {type: int}
module talos_upgrade_route option cluster_data: {type: raw}
module talos_upgrade_route option cluster_dir: {type: path}
module talos_upgrade_route option cluster_name: {type: str}
module talos_upgrade_route result hops.control_plane_only: {type: bool}
module talos_wave_plan: {}
module talos_wave_plan group talos: {}
module talos_wave_plan option accept: {type: list, elements: str}
module talos_wave_plan option cluster_data: {type: raw}
module talos_wave_plan option cluster_dir: {type: path}
module talos_wave_plan option cluster_name: {type: str}
module talos_wave_plan option connect_timeout: {type: str}
module talos_wave_plan option context: {type: str, aliases: [talos_context]}
module talos_wave_plan option delete_options: {type: dict}
module talos_wave_plan option delete_options.delete_emptydir_data: {type: bool}
module talos_wave_plan option delete_options.disable_eviction: {type: bool, default: false}
module talos_wave_plan option delete_options.force: {type: bool, default: false}
module talos_wave_plan option delete_options.ignore_daemonsets: {type: bool}
module talos_wave_plan option delete_options.terminate_grace_period: {type: int}
module talos_wave_plan option delete_options.wait_sleep: {type: int}
module talos_wave_plan option delete_options.wait_timeout: {type: str}
module talos_wave_plan option drain: {type: bool, default: true}
module talos_wave_plan option endpoints: {type: list, elements: str}
module talos_wave_plan option keep_available: {type: bool, default: true}
module talos_wave_plan option kube_context: {type: str}
module talos_wave_plan option kubeconfig: {type: path}
module talos_wave_plan option kubeconfig_content: {type: str}
module talos_wave_plan option owner: {type: str, default: talos_maintenance}
module talos_wave_plan option reboot_timeout: {type: str, default: 20m}
module talos_wave_plan option refuse: {type: list, elements: str}
module talos_wave_plan option rules: {type: list, elements: dict}
module talos_wave_plan option rules.action: {type: str, default: evict, choices: [evict, skip, wait]}
module talos_wave_plan option rules.namespaces: {type: list, elements: str, aliases: [namespace]}
module talos_wave_plan option rules.order: {type: int, default: 0}
module talos_wave_plan option rules.selector: {type: str}
module talos_wave_plan option surge: {type: bool, default: false}
module talos_wave_plan option talosconfig: {type: path}
module talos_wave_plan option talosconfig_content: {type: str}
module talos_wave_plan option timeout: {type: str, default: 30m}
module talos_wave_plan option wait_for_replacements: {type: bool, default: true}
module talos_wave_plan option waves: {type: list, elements: raw}
module talos_wave_plan result changed: {type: bool}
module talos_wave_plan result findings: {type: list, elements: dict}
module talos_wave_plan result findings.code: {type: str}
module talos_wave_plan result findings.message: {type: str}
module talos_wave_plan result findings.node: {type: str}
module talos_wave_plan result findings.object: {type: str}
module talos_wave_plan result findings.remedy: {type: str}
module talos_wave_plan result findings.severity: {type: str}
module talos_wave_plan result limits: {type: list, elements: str}
module talos_wave_plan result msg: {type: str}
module talos_wave_plan result reason: {type: str}
module talos_wave_plan result steps: {type: list, elements: dict}
module talos_wave_plan result steps.action: {type: str}
module talos_wave_plan result steps.node: {type: str}
module talos_wave_plan result steps.seconds: {type: float}
module talos_wave_plan result steps.started: {type: str}
module talos_wave_plan result waves: {type: list, elements: dict}
module talos_wave_plan result waves.accept: {type: list, elements: str}
module talos_wave_plan result waves.action: {type: str}
module talos_wave_plan result waves.boot_ids: {type: dict}
module talos_wave_plan result waves.canary: {type: bool}
module talos_wave_plan result waves.expected_seconds: {type: int}
module talos_wave_plan result waves.images: {type: dict}
module talos_wave_plan result waves.next_images: {type: dict}
module talos_wave_plan result waves.nodes: {type: list, elements: str}
module talos_wave_plan result waves.number: {type: int}
module talos_wave_plan result waves.of: {type: int}
module talos_wave_plan result waves.options: {type: dict}
module talos_wave_plan result waves.reboots: {type: bool}
module talos_wave_plan result waves.replan: {type: bool}
module talos_wave_plan result waves.role: {type: str}
module talos_wave_plan result waves.unfinished: {type: list, elements: str}
module talos_wave_plan result waves.version: {type: str}
playbook add_node.yml: {}
playbook adopt.yml: {}
playbook converge.yml: {}
playbook rotate_ca.yml: {}
playbook shutdown_cluster.yml: {}
playbook start_cluster.yml: {}
playbook status.yml: {}
role add_node: {}
role add_node variable add_node_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role add_node variable add_node_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role add_node variable add_node_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role add_node variable add_node_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role add_node variable add_node_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role add_node variable add_node_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role add_node variable add_node_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role add_node variable add_node_api: {type: str, default: auto, choices: [auto, lifecycle]}
role add_node variable add_node_backup_dir: {type: str, default: ""}
role add_node variable add_node_canary_soak: {type: str, default: 30s}
role add_node variable add_node_cert_fingerprints: {type: list, elements: str, default: []}
role add_node variable add_node_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role add_node variable add_node_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role add_node variable add_node_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role add_node variable add_node_confirm: {type: bool, default: false}
role add_node variable add_node_confirm_waves: {type: bool, default: false}
role add_node variable add_node_connect_timeout: {type: str, default: 1m}
role add_node variable add_node_context: {type: str, default: '{{ talos_context | default('''') }}'}
role add_node variable add_node_delete_options: {type: dict, default: {}}
role add_node variable add_node_drain: {type: bool, default: true}
role add_node variable add_node_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role add_node variable add_node_factory_ca: {type: str, default: ""}
role add_node variable add_node_factory_password: {type: raw, default: ""}
role add_node variable add_node_factory_url: {type: str, default: ""}
role add_node variable add_node_factory_username: {type: str, default: ""}
role add_node variable add_node_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role add_node variable add_node_health_timeout: {type: str, default: 10m}
role add_node variable add_node_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role add_node variable add_node_hooks.after_run: {type: list, elements: raw}
role add_node variable add_node_hooks.after_wave: {type: list, elements: raw}
role add_node variable add_node_hooks.before_reboot: {type: list, elements: raw}
role add_node variable add_node_hooks.before_run: {type: list, elements: raw}
role add_node variable add_node_hooks.before_wave: {type: list, elements: raw}
role add_node variable add_node_hooks.on_failure: {type: list, elements: raw}
role add_node variable add_node_join_timeout: {type: str, default: 20m}
role add_node variable add_node_keep_available: {type: bool, default: true}
role add_node variable add_node_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role add_node variable add_node_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role add_node variable add_node_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role add_node variable add_node_lock_duration: {type: str, default: 2m}
role add_node variable add_node_lock_token: {type: str, default: ""}
role add_node variable add_node_lock_wait: {type: str, default: 5m}
role add_node variable add_node_name: {type: list, elements: str, required: true}
role add_node variable add_node_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role add_node variable add_node_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role add_node variable add_node_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role add_node variable add_node_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role add_node variable add_node_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role add_node variable add_node_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role add_node variable add_node_reboot_mode: {type: str, default: default, choices: [default, powercycle]}
role add_node variable add_node_reboot_timeout: {type: str, default: 20m}
role add_node variable add_node_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role add_node variable add_node_report: {type: str, default: ""}
role add_node variable add_node_restore: {type: bool, default: true}
role add_node variable add_node_resume: {type: bool, default: true}
role add_node variable add_node_rollback: {type: bool, default: false}
role add_node variable add_node_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role add_node variable add_node_safety_net: {type: bool, default: true}
role add_node variable add_node_settle_time: {type: str, default: 10s}
role add_node variable add_node_snapshot_dest: {type: str, default: ""}
role add_node variable add_node_soak: {type: str, default: 0}
role add_node variable add_node_stage: {type: raw, default: ""}
role add_node variable add_node_support_bundle: {type: str, default: ""}
role add_node variable add_node_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role add_node variable add_node_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role add_node variable add_node_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role add_node variable add_node_terraform_allow: {type: list, elements: str, default: []}
role add_node variable add_node_terraform_args: {type: list, elements: str, default: []}
role add_node variable add_node_terraform_binary: {type: str, default: tofu}
role add_node variable add_node_terraform_dir: {type: str, default: ""}
role add_node variable add_node_terraform_output: {type: str, default: talos_nodes}
role add_node variable add_node_track_drift: {type: bool, default: true}
role add_node variable add_node_try_timeout: {type: str, default: 90s}
role add_node variable add_node_via: {type: list, elements: str, default: []}
role add_node variable add_node_wait_for_replacements: {type: bool, default: true}
role add_node variable add_node_window: {type: dict, default: {}}
role adopt: {}
role adopt variable adopt_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role adopt variable adopt_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role adopt variable adopt_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role adopt variable adopt_connect_timeout: {type: str, default: 1m}
role adopt variable adopt_context: {type: str, default: '{{ talos_context | default('''') }}'}
role adopt variable adopt_encryption: {type: str, default: '{{ talos_encryption | default(''auto'') }}', choices: [auto, plain, sops, vault]}
role adopt variable adopt_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role adopt variable adopt_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role adopt variable adopt_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role adopt variable adopt_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role adopt variable adopt_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role adopt variable adopt_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role adopt variable adopt_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role adopt variable adopt_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role adopt variable adopt_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role adopt variable adopt_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role adopt variable adopt_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role adopt variable adopt_skip: {type: list, elements: str, default: []}
role adopt variable adopt_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role adopt variable adopt_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role adopt variable adopt_timeout: {type: str, default: 30m}
role adopt variable adopt_vault_id: {type: str, default: ""}
role converge: {}
role converge variable converge_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role converge variable converge_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role converge variable converge_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role converge variable converge_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role converge variable converge_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role converge variable converge_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role converge variable converge_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role converge variable converge_api: {type: str, default: auto, choices: [auto, lifecycle]}
role converge variable converge_backup_dir: {type: str, default: ""}
role converge variable converge_batch_size: {type: str, default: 1}
role converge variable converge_canary: {type: bool, default: true}
role converge variable converge_canary_soak: {type: str, default: 30s}
role converge variable converge_cert_fingerprints: {type: list, elements: str, default: []}
role converge variable converge_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role converge variable converge_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role converge variable converge_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role converge variable converge_confirm: {type: bool, default: false}
role converge variable converge_confirm_waves: {type: bool, default: false}
role converge variable converge_confirm_wipe: {type: bool, default: true}
role converge variable converge_connect_timeout: {type: str, default: 1m}
role converge variable converge_context: {type: str, default: '{{ talos_context | default('''') }}'}
role converge variable converge_delete_options: {type: dict, default: {}}
role converge variable converge_drain: {type: bool, default: true}
role converge variable converge_encryption: {type: str, default: '{{ talos_encryption | default(''auto'') }}', choices: [auto, plain, sops, vault]}
role converge variable converge_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role converge variable converge_factory_ca: {type: str, default: ""}
role converge variable converge_factory_password: {type: raw, default: ""}
role converge variable converge_factory_url: {type: str, default: ""}
role converge variable converge_factory_username: {type: str, default: ""}
role converge variable converge_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role converge variable converge_health_timeout: {type: str, default: 10m}
role converge variable converge_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role converge variable converge_hooks.after_run: {type: list, elements: raw}
role converge variable converge_hooks.after_wave: {type: list, elements: raw}
role converge variable converge_hooks.before_reboot: {type: list, elements: raw}
role converge variable converge_hooks.before_run: {type: list, elements: raw}
role converge variable converge_hooks.before_wave: {type: list, elements: raw}
role converge variable converge_hooks.on_failure: {type: list, elements: raw}
role converge variable converge_install_cni: {type: str, default: ""}
role converge variable converge_join_timeout: {type: str, default: 20m}
role converge variable converge_keep_available: {type: bool, default: true}
role converge variable converge_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role converge variable converge_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role converge variable converge_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role converge variable converge_lock_duration: {type: str, default: 2m}
role converge variable converge_lock_token: {type: str, default: ""}
role converge variable converge_lock_wait: {type: str, default: 5m}
role converge variable converge_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role converge variable converge_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role converge variable converge_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role converge variable converge_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role converge variable converge_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role converge variable converge_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role converge variable converge_reboot_mode: {type: str, default: default, choices: [default, powercycle]}
role converge variable converge_reboot_timeout: {type: str, default: 20m}
role converge variable converge_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role converge variable converge_report: {type: str, default: ""}
role converge variable converge_restore: {type: bool, default: true}
role converge variable converge_resume: {type: bool, default: true}
role converge variable converge_rollback: {type: bool, default: false}
role converge variable converge_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role converge variable converge_safety_net: {type: bool, default: true}
role converge variable converge_settle_time: {type: str, default: 10s}
role converge variable converge_skip: {type: list, elements: str, default: []}
role converge variable converge_snapshot_dest: {type: str, default: ""}
role converge variable converge_soak: {type: str, default: 0}
role converge variable converge_stage: {type: raw, default: ""}
role converge variable converge_support_bundle: {type: str, default: ""}
role converge variable converge_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role converge variable converge_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role converge variable converge_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role converge variable converge_terraform_allow: {type: list, elements: str, default: []}
role converge variable converge_terraform_args: {type: list, elements: str, default: []}
role converge variable converge_terraform_binary: {type: str, default: tofu}
role converge variable converge_terraform_dir: {type: str, default: ""}
role converge variable converge_terraform_output: {type: str, default: talos_nodes}
role converge variable converge_track_drift: {type: bool, default: true}
role converge variable converge_try_timeout: {type: str, default: 90s}
role converge variable converge_vault_id: {type: str, default: ""}
role converge variable converge_via: {type: list, elements: str, default: []}
role converge variable converge_wait_for_replacements: {type: bool, default: true}
role converge variable converge_window: {type: dict, default: {}}
role etcd_backup variable etcd_backup_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role etcd_backup variable etcd_backup_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role etcd_backup variable etcd_backup_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role etcd_backup variable etcd_backup_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role etcd_backup variable etcd_backup_connect_timeout: {type: str, default: 1m}
role etcd_backup variable etcd_backup_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role etcd_backup variable etcd_backup_keep_for: {type: str, default: 0}
role etcd_backup variable etcd_backup_max_age: {type: str, default: 0}
role etcd_backup variable etcd_backup_nodes: {type: list, elements: str, default: []}
role etcd_backup variable etcd_backup_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role etcd_backup variable etcd_backup_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role etcd_backup variable etcd_backup_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role etcd_backup variable etcd_backup_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role etcd_backup variable etcd_backup_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role etcd_backup variable etcd_backup_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role etcd_backup variable etcd_backup_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role etcd_backup variable etcd_backup_timeout: {type: str, default: 30m}
role etcd_recover variable etcd_recover_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role etcd_recover variable etcd_recover_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role etcd_recover variable etcd_recover_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role etcd_recover variable etcd_recover_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role etcd_recover variable etcd_recover_connect_timeout: {type: str, default: 1m}
role etcd_recover variable etcd_recover_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role etcd_recover variable etcd_recover_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role etcd_recover variable etcd_recover_health_timeout: {type: str, default: 10m}
role etcd_recover variable etcd_recover_nodes: {type: list, elements: str, default: []}
role etcd_recover variable etcd_recover_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role etcd_recover variable etcd_recover_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role etcd_recover variable etcd_recover_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role etcd_recover variable etcd_recover_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role etcd_recover variable etcd_recover_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role etcd_recover variable etcd_recover_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role etcd_recover variable etcd_recover_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role etcd_recover variable etcd_recover_skip: {type: list, elements: str, default: []}
role etcd_recover variable etcd_recover_timeout: {type: str, default: 1h}
role maintenance_check variable maintenance_check_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role maintenance_check variable maintenance_check_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role maintenance_check variable maintenance_check_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role maintenance_check variable maintenance_check_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role maintenance_check variable maintenance_check_connect_timeout: {type: str, default: 10s}
role maintenance_check variable maintenance_check_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role maintenance_check variable maintenance_check_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role maintenance_check variable maintenance_check_health_timeout: {type: str, default: 20s}
role maintenance_check variable maintenance_check_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role maintenance_check variable maintenance_check_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role maintenance_check variable maintenance_check_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role maintenance_check variable maintenance_check_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role maintenance_check variable maintenance_check_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role maintenance_check variable maintenance_check_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role maintenance_check variable maintenance_check_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role maintenance_check variable maintenance_check_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role maintenance_check variable maintenance_check_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role remove_node variable remove_node_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role remove_node variable remove_node_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role remove_node variable remove_node_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role remove_node variable remove_node_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role remove_node variable remove_node_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role remove_node variable remove_node_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role remove_node variable remove_node_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role remove_node variable remove_node_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role remove_node variable remove_node_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role remove_node variable remove_node_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role remove_node variable remove_node_confirm: {type: bool, default: false}
role remove_node variable remove_node_confirm_waves: {type: bool, default: false}
role remove_node variable remove_node_connect_timeout: {type: str, default: 1m}
role remove_node variable remove_node_delete_options: {type: dict, default: {}}
role remove_node variable remove_node_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role remove_node variable remove_node_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role remove_node variable remove_node_health_timeout: {type: str, default: 10m}
role remove_node variable remove_node_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role remove_node variable remove_node_hooks.after_run: {type: list, elements: raw}
role remove_node variable remove_node_hooks.after_wave: {type: list, elements: raw}
role remove_node variable remove_node_hooks.before_reboot: {type: list, elements: raw}
role remove_node variable remove_node_hooks.before_run: {type: list, elements: raw}
role remove_node variable remove_node_hooks.before_wave: {type: list, elements: raw}
role remove_node variable remove_node_hooks.on_failure: {type: list, elements: raw}
role remove_node variable remove_node_lock_duration: {type: str, default: 2m}
role remove_node variable remove_node_lock_token: {type: str, default: ""}
role remove_node variable remove_node_lock_wait: {type: str, default: 5m}
role remove_node variable remove_node_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role remove_node variable remove_node_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role remove_node variable remove_node_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role remove_node variable remove_node_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role remove_node variable remove_node_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role remove_node variable remove_node_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role remove_node variable remove_node_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role remove_node variable remove_node_report: {type: str, default: ""}
role remove_node variable remove_node_rules: {type: raw, default: '{{ talos_rules | default([]) }}'}
role remove_node variable remove_node_soak: {type: str, default: 0}
role remove_node variable remove_node_support_bundle: {type: str, default: ""}
role remove_node variable remove_node_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role remove_node variable remove_node_user_disks: {type: list, elements: str, default: []}
role remove_node variable remove_node_window: {type: dict, default: {}}
role replace_node variable replace_node_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role replace_node variable replace_node_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role replace_node variable replace_node_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role replace_node variable replace_node_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role replace_node variable replace_node_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role replace_node variable replace_node_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role replace_node variable replace_node_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role replace_node variable replace_node_boot_wait: {type: str, default: 5m}
role replace_node variable replace_node_cert_fingerprints: {type: list, elements: str, default: []}
role replace_node variable replace_node_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role replace_node variable replace_node_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role replace_node variable replace_node_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role replace_node variable replace_node_confirm: {type: bool, default: false}
role replace_node variable replace_node_confirm_waves: {type: bool, default: false}
role replace_node variable replace_node_connect_timeout: {type: str, default: 1m}
role replace_node variable replace_node_delete_options: {type: dict, default: {}}
role replace_node variable replace_node_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role replace_node variable replace_node_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role replace_node variable replace_node_health_timeout: {type: str, default: 10m}
role replace_node variable replace_node_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role replace_node variable replace_node_hooks.after_run: {type: list, elements: raw}
role replace_node variable replace_node_hooks.after_wave: {type: list, elements: raw}
role replace_node variable replace_node_hooks.before_reboot: {type: list, elements: raw}
role replace_node variable replace_node_hooks.before_run: {type: list, elements: raw}
role replace_node variable replace_node_hooks.before_wave: {type: list, elements: raw}
role replace_node variable replace_node_hooks.on_failure: {type: list, elements: raw}
role replace_node variable replace_node_join_timeout: {type: str, default: 20m}
role replace_node variable replace_node_lock_duration: {type: str, default: 2m}
role replace_node variable replace_node_lock_token: {type: str, default: ""}
role replace_node variable replace_node_lock_wait: {type: str, default: 5m}
role replace_node variable replace_node_min_age: {type: str, default: 1h}
role replace_node variable replace_node_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role replace_node variable replace_node_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role replace_node variable replace_node_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role replace_node variable replace_node_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role replace_node variable replace_node_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role replace_node variable replace_node_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role replace_node variable replace_node_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role replace_node variable replace_node_rules: {type: raw, default: '{{ talos_rules | default([]) }}'}
role replace_node variable replace_node_run_report: {type: str, default: ""}
role replace_node variable replace_node_soak: {type: str, default: 0}
role replace_node variable replace_node_support_bundle: {type: str, default: ""}
role replace_node variable replace_node_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role replace_node variable replace_node_terraform_allow: {type: list, elements: str, default: []}
role replace_node variable replace_node_terraform_args: {type: list, elements: str, default: []}
role replace_node variable replace_node_terraform_keep: {type: list, elements: str, default: [name, vm_id, vmid, node_name, target_node]}
role replace_node variable replace_node_terraform_secrets: {type: list, elements: str, default: []}
role replace_node variable replace_node_user_disks: {type: list, elements: str, default: []}
role replace_node variable replace_node_window: {type: dict, default: {}}
role replace_node variable replace_node_workload_wait: {type: str, default: 5m}
role roll variable roll_name: {type: str, default: rolling_upgrade}
role roll variable roll_settings: {type: dict, default: {}}
role rolling_config variable rolling_config_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role rolling_config variable rolling_config_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role rolling_config variable rolling_config_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role rolling_config variable rolling_config_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role rolling_config variable rolling_config_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role rolling_config variable rolling_config_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role rolling_config variable rolling_config_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role rolling_config variable rolling_config_batch_size: {type: str, default: 1}
role rolling_config variable rolling_config_canary: {type: bool, default: true}
role rolling_config variable rolling_config_canary_soak: {type: str, default: 30s}
role rolling_config variable rolling_config_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role rolling_config variable rolling_config_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role rolling_config variable rolling_config_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role rolling_config variable rolling_config_confirm: {type: bool, default: false}
role rolling_config variable rolling_config_confirm_waves: {type: bool, default: false}
role rolling_config variable rolling_config_connect_timeout: {type: str, default: 1m}
role rolling_config variable rolling_config_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role rolling_config variable rolling_config_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role rolling_config variable rolling_config_health_timeout: {type: str, default: 10m}
role rolling_config variable rolling_config_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role rolling_config variable rolling_config_hooks.after_run: {type: list, elements: raw}
role rolling_config variable rolling_config_hooks.after_wave: {type: list, elements: raw}
role rolling_config variable rolling_config_hooks.before_reboot: {type: list, elements: raw}
role rolling_config variable rolling_config_hooks.before_run: {type: list, elements: raw}
role rolling_config variable rolling_config_hooks.before_wave: {type: list, elements: raw}
role rolling_config variable rolling_config_hooks.on_failure: {type: list, elements: raw}
role rolling_config variable rolling_config_lock_duration: {type: str, default: 2m}
role rolling_config variable rolling_config_lock_wait: {type: str, default: 5m}
role rolling_config variable rolling_config_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role rolling_config variable rolling_config_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role rolling_config variable rolling_config_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role rolling_config variable rolling_config_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role rolling_config variable rolling_config_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role rolling_config variable rolling_config_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role rolling_config variable rolling_config_reboot_timeout: {type: str, default: 20m}
role rolling_config variable rolling_config_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role rolling_config variable rolling_config_report: {type: str, default: ""}
role rolling_config variable rolling_config_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role rolling_config variable rolling_config_selector: {type: str, default: ""}
role rolling_config variable rolling_config_settle_time: {type: str, default: 10s}
role rolling_config variable rolling_config_skip: {type: list, elements: str, default: []}
role rolling_config variable rolling_config_skip_selector: {type: str, default: ""}
role rolling_config variable rolling_config_snapshot_dest: {type: str, default: ""}
role rolling_config variable rolling_config_soak: {type: str, default: 0}
role rolling_config variable rolling_config_support_bundle: {type: str, default: ""}
role rolling_config variable rolling_config_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role rolling_config variable rolling_config_try_timeout: {type: str, default: 90s}
role rolling_config variable rolling_config_window: {type: dict, default: {}}
role rolling_reboot variable rolling_reboot_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role rolling_reboot variable rolling_reboot_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role rolling_reboot variable rolling_reboot_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role rolling_reboot variable rolling_reboot_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role rolling_reboot variable rolling_reboot_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role rolling_reboot variable rolling_reboot_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role rolling_reboot variable rolling_reboot_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role rolling_reboot variable rolling_reboot_batch_size: {type: str, default: 1}
role rolling_reboot variable rolling_reboot_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role rolling_reboot variable rolling_reboot_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role rolling_reboot variable rolling_reboot_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role rolling_reboot variable rolling_reboot_connect_timeout: {type: str, default: 1m}
role rolling_reboot variable rolling_reboot_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role rolling_reboot variable rolling_reboot_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role rolling_reboot variable rolling_reboot_health_timeout: {type: str, default: 10m}
role rolling_reboot variable rolling_reboot_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role rolling_reboot variable rolling_reboot_hooks.after_run: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_hooks.after_wave: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_hooks.before_reboot: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_hooks.before_run: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_hooks.before_wave: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_hooks.on_failure: {type: list, elements: raw}
role rolling_reboot variable rolling_reboot_lock_duration: {type: str, default: 2m}
role rolling_reboot variable rolling_reboot_lock_wait: {type: str, default: 5m}
role rolling_reboot variable rolling_reboot_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role rolling_reboot variable rolling_reboot_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role rolling_reboot variable rolling_reboot_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role rolling_reboot variable rolling_reboot_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role rolling_reboot variable rolling_reboot_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role rolling_reboot variable rolling_reboot_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role rolling_reboot variable rolling_reboot_reboot_timeout: {type: str, default: 20m}
role rolling_reboot variable rolling_reboot_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role rolling_reboot variable rolling_reboot_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role rolling_reboot variable rolling_reboot_skip: {type: list, elements: str, default: []}
role rolling_reboot variable rolling_reboot_snapshot_dest: {type: str, default: ""}
role rolling_reboot variable rolling_reboot_soak: {type: str, default: 0}
role rolling_reboot variable rolling_reboot_support_bundle: {type: str, default: ""}
role rolling_reboot variable rolling_reboot_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role rolling_upgrade variable rolling_upgrade_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role rolling_upgrade variable rolling_upgrade_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_api: {type: str, default: auto, choices: [auto, lifecycle]}
role rolling_upgrade variable rolling_upgrade_batch_size: {type: str, default: 1}
role rolling_upgrade variable rolling_upgrade_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_connect_timeout: {type: str, default: 1m}
role rolling_upgrade variable rolling_upgrade_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_extensions: {type: list, elements: str, default: ""}
role rolling_upgrade variable rolling_upgrade_factory_ca: {type: str, default: ""}
role rolling_upgrade variable rolling_upgrade_factory_password: {type: raw, default: ""}
role rolling_upgrade variable rolling_upgrade_factory_url: {type: str, default: ""}
role rolling_upgrade variable rolling_upgrade_factory_username: {type: str, default: ""}
role rolling_upgrade variable rolling_upgrade_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_health_timeout: {type: str, default: 10m}
role rolling_upgrade variable rolling_upgrade_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role rolling_upgrade variable rolling_upgrade_hooks.after_run: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_hooks.after_wave: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_reboot: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_run: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_hooks.before_wave: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_hooks.on_failure: {type: list, elements: raw}
role rolling_upgrade variable rolling_upgrade_lock_duration: {type: str, default: 2m}
role rolling_upgrade variable rolling_upgrade_lock_wait: {type: str, default: 5m}
role rolling_upgrade variable rolling_upgrade_node_extensions: {type: dict, default: {}}
role rolling_upgrade variable rolling_upgrade_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role rolling_upgrade variable rolling_upgrade_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role rolling_upgrade variable rolling_upgrade_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role rolling_upgrade variable rolling_upgrade_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role rolling_upgrade variable rolling_upgrade_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_pool_extensions: {type: dict, default: {}}
role rolling_upgrade variable rolling_upgrade_reboot_timeout: {type: str, default: 20m}
role rolling_upgrade variable rolling_upgrade_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role rolling_upgrade variable rolling_upgrade_skip: {type: list, elements: str, default: []}
role rolling_upgrade variable rolling_upgrade_snapshot_dest: {type: str, default: ""}
role rolling_upgrade variable rolling_upgrade_soak: {type: str, default: 0}
role rolling_upgrade variable rolling_upgrade_support_bundle: {type: str, default: ""}
role rolling_upgrade variable rolling_upgrade_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role rolling_upgrade variable rolling_upgrade_version: {type: str, default: '{{ talos_version | default('''') }}'}
role rolling_upgrade variable rolling_upgrade_via: {type: list, elements: str, default: []}
role rotate_ca: {}
role rotate_ca variable rotate_ca_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role rotate_ca variable rotate_ca_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role rotate_ca variable rotate_ca_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role rotate_ca variable rotate_ca_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role rotate_ca variable rotate_ca_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role rotate_ca variable rotate_ca_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role rotate_ca variable rotate_ca_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role rotate_ca variable rotate_ca_batch_size: {type: str, default: 1}
role rotate_ca variable rotate_ca_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role rotate_ca variable rotate_ca_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role rotate_ca variable rotate_ca_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role rotate_ca variable rotate_ca_confirm: {type: bool, default: false}
role rotate_ca variable rotate_ca_confirm_waves: {type: bool, default: false}
role rotate_ca variable rotate_ca_connect_timeout: {type: str, default: 1m}
role rotate_ca variable rotate_ca_context: {type: str, default: '{{ talos_context | default('''') }}'}
role rotate_ca variable rotate_ca_delete_options: {type: dict, default: {}}
role rotate_ca variable rotate_ca_drain: {type: bool, default: true}
role rotate_ca variable rotate_ca_encryption: {type: str, default: '{{ talos_encryption | default(''auto'') }}', choices: [auto, plain, sops, vault]}
role rotate_ca variable rotate_ca_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role rotate_ca variable rotate_ca_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role rotate_ca variable rotate_ca_health_timeout: {type: str, default: 10m}
role rotate_ca variable rotate_ca_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role rotate_ca variable rotate_ca_hooks.after_run: {type: list, elements: raw}
role rotate_ca variable rotate_ca_hooks.after_wave: {type: list, elements: raw}
role rotate_ca variable rotate_ca_hooks.before_reboot: {type: list, elements: raw}
role rotate_ca variable rotate_ca_hooks.before_run: {type: list, elements: raw}
role rotate_ca variable rotate_ca_hooks.before_wave: {type: list, elements: raw}
role rotate_ca variable rotate_ca_hooks.on_failure: {type: list, elements: raw}
role rotate_ca variable rotate_ca_keep_available: {type: bool, default: true}
role rotate_ca variable rotate_ca_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role rotate_ca variable rotate_ca_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role rotate_ca variable rotate_ca_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role rotate_ca variable rotate_ca_lock_duration: {type: str, default: 2m}
role rotate_ca variable rotate_ca_lock_token: {type: str, default: ""}
role rotate_ca variable rotate_ca_lock_wait: {type: str, default: 5m}
role rotate_ca variable rotate_ca_node_timeout: {type: str, default: 10m}
role rotate_ca variable rotate_ca_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role rotate_ca variable rotate_ca_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role rotate_ca variable rotate_ca_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role rotate_ca variable rotate_ca_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role rotate_ca variable rotate_ca_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role rotate_ca variable rotate_ca_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role rotate_ca variable rotate_ca_pod_timeout: {type: str, default: 2h}
role rotate_ca variable rotate_ca_reboot_timeout: {type: str, default: 20m}
role rotate_ca variable rotate_ca_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role rotate_ca variable rotate_ca_report: {type: str, default: ""}
role rotate_ca variable rotate_ca_restart_pods: {type: bool, default: true}
role rotate_ca variable rotate_ca_resume: {type: bool, default: true}
role rotate_ca variable rotate_ca_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role rotate_ca variable rotate_ca_secrets: {type: list, elements: str, default: [talos_ca, kubernetes_ca], choices: [talos_ca, kubernetes_ca, bootstrap_token, machine_token, service_account_key, encryption_key, etcd_ca]}
role rotate_ca variable rotate_ca_snapshot_dest: {type: str, default: ""}
role rotate_ca variable rotate_ca_soak: {type: str, default: 0}
role rotate_ca variable rotate_ca_support_bundle: {type: str, default: ""}
role rotate_ca variable rotate_ca_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role rotate_ca variable rotate_ca_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role rotate_ca variable rotate_ca_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role rotate_ca variable rotate_ca_vault_id: {type: str, default: ""}
role rotate_ca variable rotate_ca_wait_for_replacements: {type: bool, default: true}
role rotate_ca variable rotate_ca_window: {type: dict, default: {}}
role shutdown_cluster: {}
role shutdown_cluster variable shutdown_cluster_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role shutdown_cluster variable shutdown_cluster_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_connect_timeout: {type: str, default: 10s}
role shutdown_cluster variable shutdown_cluster_context: {type: str, default: '{{ talos_context | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_deadline: {type: str, default: 0}
role shutdown_cluster variable shutdown_cluster_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role shutdown_cluster variable shutdown_cluster_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_lock_duration: {type: str, default: 2m}
role shutdown_cluster variable shutdown_cluster_lock_token: {type: str, default: ""}
role shutdown_cluster variable shutdown_cluster_lock_wait: {type: str, default: 5m}
role shutdown_cluster variable shutdown_cluster_node_timeout: {type: str, default: 15m}
role shutdown_cluster variable shutdown_cluster_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role shutdown_cluster variable shutdown_cluster_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role shutdown_cluster variable shutdown_cluster_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role shutdown_cluster variable shutdown_cluster_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role shutdown_cluster variable shutdown_cluster_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_power_off_time: {type: str, default: 45s}
role shutdown_cluster variable shutdown_cluster_record_dir: {type: str, default: '{{ talos_record_dir | default(''~/.talos/shutdowns'') }}'}
role shutdown_cluster variable shutdown_cluster_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role shutdown_cluster variable shutdown_cluster_snapshot: {type: bool, default: true}
role shutdown_cluster variable shutdown_cluster_snapshot_dest: {type: str, default: ~/.talos/backups}
role shutdown_cluster variable shutdown_cluster_storage_nodes: {type: list, elements: str, default: []}
role shutdown_cluster variable shutdown_cluster_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role shutdown_cluster variable shutdown_cluster_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role start_cluster: {}
role start_cluster variable start_cluster_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role start_cluster variable start_cluster_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role start_cluster variable start_cluster_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role start_cluster variable start_cluster_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role start_cluster variable start_cluster_connect_timeout: {type: str, default: 10s}
role start_cluster variable start_cluster_context: {type: str, default: '{{ talos_context | default('''') }}'}
role start_cluster variable start_cluster_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role start_cluster variable start_cluster_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role start_cluster variable start_cluster_health_timeout: {type: str, default: 10m}
role start_cluster variable start_cluster_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role start_cluster variable start_cluster_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role start_cluster variable start_cluster_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role start_cluster variable start_cluster_lock_duration: {type: str, default: 2m}
role start_cluster variable start_cluster_lock_token: {type: str, default: ""}
role start_cluster variable start_cluster_lock_wait: {type: str, default: 5m}
role start_cluster variable start_cluster_node_timeout: {type: str, default: 15m}
role start_cluster variable start_cluster_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role start_cluster variable start_cluster_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role start_cluster variable start_cluster_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role start_cluster variable start_cluster_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role start_cluster variable start_cluster_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role start_cluster variable start_cluster_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role start_cluster variable start_cluster_power_on: {type: str, default: ""}
role start_cluster variable start_cluster_record_dir: {type: str, default: '{{ talos_record_dir | default(''~/.talos/shutdowns'') }}'}
role start_cluster variable start_cluster_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role start_cluster variable start_cluster_skip: {type: list, elements: str, default: []}
role start_cluster variable start_cluster_soak: {type: str, default: 0}
role start_cluster variable start_cluster_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role start_cluster variable start_cluster_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role start_cluster variable start_cluster_wake_on_lan: {type: str, default: ""}
role status: {}
role status variable status_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role status variable status_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role status variable status_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role status variable status_connect_timeout: {type: str, default: 20s}
role status variable status_context: {type: str, default: '{{ talos_context | default('''') }}'}
role status variable status_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role status variable status_kube_context: {type: str, default: '{{ kube_context | default('''') }}'}
role status variable status_kubeconfig: {type: str, default: '{{ kubeconfig | default('''') }}'}
role status variable status_kubeconfig_content: {type: raw, default: '{{ kubeconfig_content | default('''') }}'}
role status variable status_talosconfig: {type: str, default: '{{ talosconfig | default('''') }}'}
role status variable status_talosconfig_content: {type: raw, default: '{{ talosconfig_content | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role upgrade_cluster variable upgrade_cluster_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_confirm_waves: {type: bool, default: false}
role upgrade_cluster variable upgrade_cluster_connect_timeout: {type: str, default: 1m}
role upgrade_cluster variable upgrade_cluster_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role upgrade_cluster variable upgrade_cluster_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role upgrade_cluster variable upgrade_cluster_health_timeout: {type: str, default: 10m}
role upgrade_cluster variable upgrade_cluster_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role upgrade_cluster variable upgrade_cluster_hooks.after_run: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_hooks.after_wave: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_hooks.before_reboot: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_hooks.before_run: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_hooks.before_wave: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_hooks.on_failure: {type: list, elements: raw}
role upgrade_cluster variable upgrade_cluster_kubernetes_version: {type: str, default: '{{ kubernetes_version | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_kubernetes_via: {type: list, elements: str, default: []}
role upgrade_cluster variable upgrade_cluster_lock_duration: {type: str, default: 2m}
role upgrade_cluster variable upgrade_cluster_lock_token: {type: str, default: ""}
role upgrade_cluster variable upgrade_cluster_lock_wait: {type: str, default: 5m}
role upgrade_cluster variable upgrade_cluster_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role upgrade_cluster variable upgrade_cluster_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role upgrade_cluster variable upgrade_cluster_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role upgrade_cluster variable upgrade_cluster_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role upgrade_cluster variable upgrade_cluster_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role upgrade_cluster variable upgrade_cluster_report: {type: str, default: ""}
role upgrade_cluster variable upgrade_cluster_resume: {type: bool, default: true}
role upgrade_cluster variable upgrade_cluster_skip: {type: list, elements: str, default: []}
role upgrade_cluster variable upgrade_cluster_snapshot_dest: {type: str, default: ""}
role upgrade_cluster variable upgrade_cluster_soak: {type: str, default: 0}
role upgrade_cluster variable upgrade_cluster_support_bundle: {type: str, default: ""}
role upgrade_cluster variable upgrade_cluster_talos_version: {type: str, default: '{{ talos_version | default('''') }}'}
role upgrade_cluster variable upgrade_cluster_talos_via: {type: list, elements: str, default: []}
role upgrade_cluster variable upgrade_cluster_window: {type: dict, default: {}}
role upgrade_kubernetes variable upgrade_kubernetes_accept: {type: list, elements: str, default: '{{ talos_accept | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_ca_cert: {type: str, default: '{{ talos_alertmanager_ca_cert | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_duration: {type: str, default: '{{ talos_alertmanager_duration | default(''10m'') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_headers: {type: raw, default: '{{ talos_alertmanager_headers | default({}) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_labels: {type: list, elements: str, default: '{{ talos_alertmanager_labels | default([''node'']) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_matchers: {type: dict, default: '{{ talos_alertmanager_matchers | default({}) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_alertmanager_url: {type: raw, default: '{{ talos_alertmanager_url | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_batch_size: {type: str, default: 1}
role upgrade_kubernetes variable upgrade_kubernetes_cluster_data: {type: raw, default: '{{ talos_cluster_data | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_cluster_dir: {type: str, default: '{{ talos_cluster_dir | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_cluster_name: {type: str, default: '{{ talos_cluster_name | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_component_timeout: {type: str, default: 5m}
role upgrade_kubernetes variable upgrade_kubernetes_confirm_waves: {type: bool, default: false}
role upgrade_kubernetes variable upgrade_kubernetes_connect_timeout: {type: str, default: 1m}
role upgrade_kubernetes variable upgrade_kubernetes_endpoints: {type: list, elements: str, default: '{{ talos_endpoints | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_gates: {type: raw, default: '{{ talos_gates | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_health_timeout: {type: str, default: 10m}
role upgrade_kubernetes variable upgrade_kubernetes_hooks: {type: dict, default: '{{ talos_hooks | default({}) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.after_run: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.after_wave: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.before_reboot: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.before_run: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.before_wave: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_hooks.on_failure: {type: list, elements: raw}
role upgrade_kubernetes variable upgrade_kubernetes_lock_duration: {type: str, default: 2m}
role upgrade_kubernetes variable upgrade_kubernetes_lock_wait: {type: str, default: 5m}
role upgrade_kubernetes variable upgrade_kubernetes_notify_ca_cert: {type: str, default: '{{ talos_notify_ca_cert | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_notify_events: {type: list, elements: str, default: '{{ talos_notify_events | default([''start'', ''wave'', ''pause'', ''failure'', ''end'']) }}', choices: [start, wave, pause, failure, end]}
role upgrade_kubernetes variable upgrade_kubernetes_notify_format: {type: str, default: '{{ talos_notify_format | default(''json'') }}', choices: [json, slack]}
role upgrade_kubernetes variable upgrade_kubernetes_notify_headers: {type: raw, default: '{{ talos_notify_headers | default({}) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_notify_timeout: {type: str, default: '{{ talos_notify_timeout | default(''5s'') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_notify_url: {type: raw, default: '{{ talos_notify_url | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_refuse: {type: list, elements: str, default: '{{ talos_refuse | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_report: {type: str, default: ""}
role upgrade_kubernetes variable upgrade_kubernetes_resume: {type: bool, default: true}
role upgrade_kubernetes variable upgrade_kubernetes_rules: {type: list, default: '{{ talos_rules | default([]) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_skip: {type: list, elements: str, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_snapshot_dest: {type: str, default: ""}
role upgrade_kubernetes variable upgrade_kubernetes_soak: {type: str, default: 0}
role upgrade_kubernetes variable upgrade_kubernetes_support_bundle: {type: str, default: ""}
role upgrade_kubernetes variable upgrade_kubernetes_surge: {type: bool, default: '{{ talos_surge | default(false) }}'}
role upgrade_kubernetes variable upgrade_kubernetes_take_over: {type: list, elements: str, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_timeout: {type: str, default: 24h}
role upgrade_kubernetes variable upgrade_kubernetes_version: {type: str, default: '{{ kubernetes_version | default('''') }}'}
role upgrade_kubernetes variable upgrade_kubernetes_via: {type: list, elements: str, default: []}
role upgrade_kubernetes variable upgrade_kubernetes_window: {type: dict, default: {}}
