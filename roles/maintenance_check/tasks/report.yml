---
- name: Write the report
  daytwo.talos.maintenance_report:
    cluster: "{{ __maintenance_check_cluster }}"
    dest: "{{ __maintenance_check_dest ~ '-' ~ __maintenance_check_cluster if __maintenance_check_by_host else __maintenance_check_dest }}"
  module_defaults:
    daytwo.talos.maintenance_report: "{{ __maintenance_check_results | combine(roll_settings.policy) }}"
  vars:
    __maintenance_check_cluster: "{{ inventory_hostname if talos_clusters is defined else '' }}"
    __maintenance_check_dest: "{{ roll_settings.request.report }}"
    __maintenance_check_by_host: "{{ talos_clusters is defined and __maintenance_check_dest is match('.*[^/]$') }}"
  register: __maintenance_check_summary
