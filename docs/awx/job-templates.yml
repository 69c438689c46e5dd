---
# Change the image and the scm_url, and the organization if yours is not Default. Then:
# awx import --conf.format yaml < job-templates.yml
execution_environments:
  - name: daytwo.talos
    image: registry.example.org/daytwo-talos-ee:0.2.0
    pull: missing
    natural_key: &image { type: execution_environment, name: daytwo.talos }

projects:
  - name: daytwo.talos
    description: A copy of the collection's repository, at the version in the image
    organization: &organization { type: organization, name: Default }
    scm_type: git
    scm_url: https://git.example.org/daytwo-talos.git
    natural_key: &project { type: project, organization: *organization, name: daytwo.talos }

inventory:
  - name: Talos controller
    description: No hosts, since the playbooks run on localhost and the credential names the cluster
    organization: *organization
    natural_key: &inventory { type: inventory, organization: *organization, name: Talos controller }

job_templates:
  - name: Talos rolling upgrade
    natural_key: { type: job_template, organization: *organization, name: Talos rolling upgrade }
    playbook: playbooks/rolling_upgrade.yml
    # A launch shows the plan, unless the operator chooses Run.
    job_type: check
    <<: &common
      project: *project
      inventory: *inventory
      execution_environment: *image
      ask_job_type_on_launch: true
      ask_credential_on_launch: true
      ask_variables_on_launch: true
      survey_enabled: true
    related:
      survey_spec:
        name: Upgrade
        description: ""
        spec:
          - variable: rolling_upgrade_version
            question_name: Talos version
            question_description: Such as v1.9.6.
            type: text
            required: true
          - variable: rolling_upgrade_batch_size
            <<: &batch_size
              question_name: Workers at once
              question_description: A count, or a percentage such as 25%.
              type: text
              required: true
              default: "1"
          - variable: rolling_upgrade_skip
            <<: &skip
              question_name: Nodes to leave out
              question_description: Names or addresses, with commas between them.
              type: text
              required: false
              default: ""
          - variable: rolling_upgrade_accept
            <<: &accept
              question_name: Blockers to accept
              question_description: Finding codes from a check run, with commas between them.
              type: text
              required: false
              default: ""

  - name: Talos rolling reboot
    natural_key: { type: job_template, organization: *organization, name: Talos rolling reboot }
    playbook: playbooks/rolling_reboot.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Reboot
        description: ""
        spec:
          - { variable: rolling_reboot_batch_size, <<: *batch_size }
          - { variable: rolling_reboot_skip, <<: *skip }
          - { variable: rolling_reboot_accept, <<: *accept }

  - name: Talos Kubernetes upgrade
    natural_key: { type: job_template, organization: *organization, name: Talos Kubernetes upgrade }
    playbook: playbooks/upgrade_kubernetes.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Kubernetes upgrade
        description: ""
        spec:
          - variable: upgrade_kubernetes_version
            question_name: Kubernetes version
            question_description: Such as v1.32.3.
            type: text
            required: true
          - { variable: upgrade_kubernetes_batch_size, <<: *batch_size }
          - { variable: upgrade_kubernetes_skip, <<: *skip }
          - { variable: upgrade_kubernetes_accept, <<: *accept }

  - name: Talos maintenance check
    natural_key: { type: job_template, organization: *organization, name: Talos maintenance check }
    playbook: playbooks/maintenance_check.yml
    job_type: run
    <<: *common
    related:
      survey_spec:
        name: Maintenance check
        description: ""
        spec:
          - variable: maintenance_check_purpose
            question_name: What the drains would be for
            question_description: Pods that cannot move are normal for a reboot, and block a removal.
            type: multiplechoice
            choices: [reboot, removal]
            required: true
            default: reboot
          - { variable: maintenance_check_accept, <<: *accept }

  - name: Talos and Kubernetes upgrade
    natural_key: { type: job_template, organization: *organization, name: Talos and Kubernetes upgrade }
    playbook: playbooks/upgrade_cluster.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Upgrade of both
        description: ""
        spec:
          - variable: upgrade_cluster_talos_version
            question_name: Talos version
            question_description: Such as v1.12.6.
            type: text
            required: true
          - variable: upgrade_cluster_kubernetes_version
            question_name: Kubernetes version
            question_description: Such as v1.34.3.
            type: text
            required: true
          - { variable: upgrade_cluster_skip, <<: *skip }
          - { variable: upgrade_cluster_accept, <<: *accept }

  - name: Talos config roll
    natural_key: { type: job_template, organization: *organization, name: Talos config roll }
    playbook: playbooks/rolling_config.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Config roll
        description: ""
        spec:
          - variable: rolling_config_patches
            question_name: Patch
            question_description: A file in the project. Give whole configs and further patches as variables.
            type: text
            required: false
          - { variable: rolling_config_skip, <<: *skip }
          - { variable: rolling_config_accept, <<: *accept }

  - name: Talos node replacement
    natural_key: { type: job_template, organization: *organization, name: Talos node replacement }
    playbook: playbooks/replace_node.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Node replacement
        description: ""
        spec:
          - variable: replace_node_name
            question_name: Node
            question_description: Its name or address. Say how to make the machine in the variables.
            type: text
            required: true
          - variable: replace_node_member_id
            question_name: etcd member ID
            question_description: Only for a control plane node that does not answer. A check run shows it.
            type: text
            required: false
          - { variable: replace_node_accept, <<: *accept }

  - name: Talos node removal
    natural_key: { type: job_template, organization: *organization, name: Talos node removal }
    playbook: playbooks/remove_node.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Node removal
        description: ""
        spec:
          - variable: remove_node_name
            question_name: Nodes to wipe and remove
            question_description: Names or addresses, with commas between them.
            type: text
            required: true
          - variable: remove_node_member_id
            question_name: etcd member ID
            question_description: Only for a control plane node that does not answer. A check run shows it.
            type: text
            required: false
          - { variable: remove_node_accept, <<: *accept }

  - name: Talos etcd backup
    natural_key: { type: job_template, organization: *organization, name: Talos etcd backup }
    playbook: playbooks/etcd_backup.yml
    job_type: run
    <<: *common
    related:
      survey_spec:
        name: etcd backup
        description: ""
        spec:
          - variable: etcd_backup_dest
            question_name: Folder
            question_description: A mounted volume, since a job's own files go away.
            type: text
            required: true

  - name: Talos etcd recovery
    natural_key: { type: job_template, organization: *organization, name: Talos etcd recovery }
    playbook: playbooks/etcd_recover.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: etcd recovery
        description: ""
        spec:
          - variable: etcd_recover_src
            question_name: Snapshot
            question_description: Its path on a mounted volume.
            type: text
            required: true
          - variable: etcd_recover_confirm
            question_name: The cluster's name
            question_description: To show that you mean to lose every write since the snapshot.
            type: text
            required: true
          - { variable: etcd_recover_accept, <<: *accept }

  - name: Talos converge
    natural_key: { type: job_template, organization: *organization, name: Talos converge }
    playbook: playbooks/converge.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Converge
        description: ""
        spec:
          - variable: converge_cluster_dir
            <<: &folder
              question_name: Cluster folder
              question_description: Its path in the project, or on a mounted volume.
              type: text
              required: true
          - { variable: converge_accept, <<: *accept }

  - name: Talos add node
    natural_key: { type: job_template, organization: *organization, name: Talos add node }
    playbook: playbooks/add_node.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Add node
        description: ""
        spec:
          - { variable: add_node_cluster_dir, <<: *folder }
          - variable: add_node_name
            question_name: Nodes
            question_description: Their names in the folder, with commas between them.
            type: text
            required: true
          - { variable: add_node_accept, <<: *accept }

  - name: Talos adopt
    natural_key: { type: job_template, organization: *organization, name: Talos adopt }
    playbook: playbooks/adopt.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Adopt
        description: ""
        spec:
          - variable: adopt_cluster_dir
            question_name: Folder to write
            question_description: Its path on a mounted volume.
            type: text
            required: true

  - name: Talos status
    natural_key: { type: job_template, organization: *organization, name: Talos status }
    playbook: playbooks/status.yml
    job_type: run
    project: *project
    inventory: *inventory
    execution_environment: *image
    ask_credential_on_launch: true
    ask_variables_on_launch: true

  - name: Talos rotation
    natural_key: { type: job_template, organization: *organization, name: Talos rotation }
    playbook: playbooks/rotate_ca.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Rotation
        description: ""
        spec:
          - variable: rotate_ca_cluster_dir
            question_name: Cluster folder
            question_description: Its path on a volume that outlasts the job. The run also needs secrets_not_kept accepted.
            type: text
            required: true

  - name: Talos shutdown
    natural_key: { type: job_template, organization: *organization, name: Talos shutdown }
    playbook: playbooks/shutdown_cluster.yml
    job_type: check
    <<: *common
    related:
      survey_spec:
        name: Shutdown
        description: ""
        spec:
          - variable: shutdown_cluster_snapshot_dest
            question_name: Folder for the snapshot
            question_description: Its path on a mounted volume that is not served by this cluster.
            type: text
            required: true

  - name: Talos start
    natural_key: { type: job_template, organization: *organization, name: Talos start }
    playbook: playbooks/start_cluster.yml
    job_type: check
    project: *project
    inventory: *inventory
    execution_environment: *image
    ask_job_type_on_launch: true
    ask_credential_on_launch: true
    ask_variables_on_launch: true
