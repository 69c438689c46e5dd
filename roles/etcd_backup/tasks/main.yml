---
- name: Save a snapshot, then prune the older ones
  module_defaults:
    group/daytwo.talos.talos: "{{ __etcd_backup_access }}"
  daytwo.talos.talos_etcd_snapshot:
    dest: "{{ etcd_backup_dest and etcd_backup_dest ~ '/' }}"
    nodes: "{{ etcd_backup_nodes }}"
    keep: "{{ etcd_backup_keep }}"
    keep_for: "{{ etcd_backup_keep_for }}"
    max_age: "{{ etcd_backup_max_age }}"
    timeout: "{{ etcd_backup_timeout }}"
    accept: "{{ etcd_backup_accept }}"
    refuse: "{{ etcd_backup_refuse }}"
  register: etcd_backup_result

- name: Say what is stored
  ansible.builtin.debug:
    msg: "{{ etcd_backup_result.msg }}"
