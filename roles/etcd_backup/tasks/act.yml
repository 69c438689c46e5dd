---
- name: Save a snapshot, then prune the older ones
  daytwo.talos.talos_etcd_snapshot:
    dest: "{{ roll_settings.request.dest and roll_settings.request.dest ~ '/' }}"
  module_defaults:
    daytwo.talos.talos_etcd_snapshot: "{{ roll_settings.request }}"
  register: etcd_backup_result

- name: Say what is stored
  daytwo.talos.roll_report:
    notes: ["{{ etcd_backup_result.msg }}"]
