---
- name: Take the old node out
  when: "'take_out' in __roll_plan.remaining"
  block:
    - name: Save an etcd snapshot
      daytwo.talos.talos_etcd_snapshot:
        dest: "{{ __roll_request.snapshot_dest and __roll_request.snapshot_dest ~ '/' }}"
      register: __replace_node_snapshot
      when: not __roll_drain_only | default(false)

    - name: Drain, leave etcd, wipe, and delete the Node
      daytwo.talos.talos_replace_node:
        step: take_out
        drain_only: "{{ __roll_drain_only | default(false) }}"
        # A wait that is named is added to the task's own timeout.
        reboot_timeout: 20m
        evidence:
          reason: "{{ __roll_request.reason }}"
          details: "{{ __roll_request.details }}"
          snapshot: "{{ __replace_node_snapshot.snapshot | default({}) | combine({'path': __replace_node_snapshot.dest | default('')}) }}"
      module_defaults:
        daytwo.talos.talos_replace_node: "{{ roll_settings.replacement }}"

- name: Bring the new machine in
  when: not __roll_drain_only | default(false)
  module_defaults:
    daytwo.talos.talos_replace_node: "{{ roll_settings.replacement }}"
  block:
    - name: Make the machine anew
      daytwo.talos.talos_replace_node:
        step: recreate
        boot_wait: "{{ __roll_request.boot_wait }}"
        has_config: "{{ __roll_plan.has_config }}"
        evidence: "{{ {'tasks': __roll_start.tasks} if __roll_start.tasks else {} }}"
        # An apply that is cut short can leave a machine that the state does not know.
        timeout: 24h
      register: __replace_node_recreate
      when: "'recreate' in __roll_plan.remaining"

    - name: Run the tasks that make the machine
      # Older ansible-core evaluates the name again with no host if that file imports another.
      ansible.builtin.include_tasks: "{{ __roll_start.tasks | default(replace_node_tasks | expanduser | realpath) }}"
      when: __replace_node_recreate.next | default('') == 'recreate'

    - name: Wait for the new machine
      daytwo.talos.talos_replace_node:
        step: boot
        timeout: "{{ __roll_request.join_timeout }}"
      register: __replace_node_boot

    - name: Give it its config
      daytwo.talos.talos_config:
        nodes: "{{ __roll_plan.node.address }}"
        maintenance: true
        cert_fingerprints: "{{ __roll_request.cert_fingerprints }}"
        timeout: "{{ __roll_request.join_timeout }}"
      module_defaults:
        daytwo.talos.talos_config: "{{ roll_settings.config }}"
      when: __replace_node_boot.unconfigured and __roll_plan.has_config

    - name: Wait for the same name and address, a Ready Node and a vote
      daytwo.talos.talos_replace_node:
        step: join
        timeout: "{{ __roll_request.join_timeout }}"
