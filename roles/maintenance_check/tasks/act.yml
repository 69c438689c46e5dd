---
# A failure here is not the end: the report shows it as a blocker, beside whatever the other checks found.
- name: Look at the cluster
  vars:
    __roll_reported_later: true
  block:
    - name: Read what is half done, and etcd
      daytwo.talos.talos_status:
      register: __maintenance_check_status
      when: roll_settings.request.talos | bool

    - name: Read the versions
      daytwo.talos.talos_info:
      register: __maintenance_check_info
      when: roll_settings.request.talos | bool

    - name: Judge the cluster's health
      daytwo.talos.talos_health:
      module_defaults:
        daytwo.talos.talos_health: "{{ roll_settings.gates }}"
      register: __maintenance_check_health
      when: roll_settings.request.talos | bool

    # The rolling roles delete emptyDir data unless told otherwise, and this is a forecast of them.
    - name: Forecast the drain of each node
      daytwo.talos.k8s_drain_forecast:
        purpose: "{{ roll_settings.request.purpose }}"
        delete_options: "{{ {'delete_emptydir_data': true} | combine(roll_settings.drain.delete_options) }}"
      module_defaults:
        daytwo.talos.k8s_drain_forecast: "{{ roll_settings.drain | combine(roll_settings.policy) }}"
      register: __maintenance_check_forecast

- name: Write the report
  ansible.builtin.import_tasks: "{{ __roll_tasks }}/report.yml"
  vars:
    __maintenance_check_results:
      status: "{{ __maintenance_check_status }}"
      info: "{{ __maintenance_check_info }}"
      health: "{{ __maintenance_check_health }}"
      forecast: "{{ __maintenance_check_forecast }}"

- name: Note a blocker
  ansible.builtin.set_fact:
    __roll_single_failure:
      reason: "{{ __maintenance_check_summary.blockers[0].code }}"
  when: not __maintenance_check_summary.ready
