---
# Change the image and the scm_url, and the organization if yours is not Default. Then:
# awx import --conf.format yaml < job-templates.yml
execution_environments:
  - name: daytwo.talos
    image: registry.example.org/daytwo-talos-ee:0.1.0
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
