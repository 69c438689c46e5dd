---
# A failure here is not the end: the report shows it as a blocker, beside whatever the other checks found.
- name: Look at the cluster
  module_defaults:
    group/daytwo.talos.talos: "{{ __maintenance_check_access }}"
    group/daytwo.talos.k8s: "{{ __maintenance_check_access }}"
  block:
    - name: Read the versions
      daytwo.talos.talos_info:
        accept: "{{ maintenance_check_accept }}"
        refuse: "{{ maintenance_check_refuse }}"
      register: __maintenance_check_info
      ignore_errors: true
      when: maintenance_check_talos | bool

    - name: Judge the cluster's health
      daytwo.talos.talos_health:
        gates: "{{ maintenance_check_gates }}"
        timeout: "{{ maintenance_check_health_timeout }}"
        accept: "{{ maintenance_check_accept }}"
        refuse: "{{ maintenance_check_refuse }}"
      register: __maintenance_check_health
      ignore_errors: true
      when: maintenance_check_talos | bool

    - name: Forecast the drain of each node
      daytwo.talos.k8s_drain_forecast:
        purpose: "{{ maintenance_check_purpose }}"
        delete_options: "{{ __maintenance_check_delete_options }}"
        keep_available: "{{ maintenance_check_keep_available }}"
        surge: "{{ maintenance_check_surge }}"
        rules: "{{ maintenance_check_rules }}"
        accept: "{{ maintenance_check_accept }}"
        refuse: "{{ maintenance_check_refuse }}"
      register: __maintenance_check_forecast
      ignore_errors: true

- name: Write the report
  daytwo.talos.maintenance_report:
    cluster: "{{ __maintenance_check_cluster }}"
    info: "{{ __maintenance_check_info }}"
    health: "{{ __maintenance_check_health }}"
    forecast: "{{ __maintenance_check_forecast }}"
    dest: "{{ __maintenance_check_report }}"
  register: __maintenance_check_summary

- name: Show the report
  ansible.builtin.debug:
    msg: "{{ __maintenance_check_summary.table }}"

- name: Stop at a blocker
  ansible.builtin.fail:
    msg: "{{ __maintenance_check_summary.msg }}"
  when: not __maintenance_check_summary.ready
