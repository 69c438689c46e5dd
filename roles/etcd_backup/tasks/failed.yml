---
- name: Keep the whole result for the play's own rescue
  ansible.builtin.set_fact:
    etcd_backup_result: "{{ __roll_single_failure }}"
  when: __roll_single_failure.module | default('') in ['talos_run_start', 'talos_etcd_snapshot']
