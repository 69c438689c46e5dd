---
- name: Start from the endpoints that were given
  ansible.builtin.set_fact:
    __etcd_recover_endpoints: []

- name: Recover
  module_defaults:
    group/daytwo.talos.talos: "{{ __etcd_recover_access }}"
  block:
    - name: Verify the snapshot, save and wipe the survivors, and restore
      daytwo.talos.talos_etcd_recover:
        src: "{{ etcd_recover_src }}"
        confirm: "{{ etcd_recover_confirm }}"
        recover_on: "{{ etcd_recover_on }}"
        nodes: "{{ etcd_recover_nodes }}"
        salvage_dir: "{{ etcd_recover_salvage_dir }}"
        skip_hash_check: "{{ etcd_recover_skip_hash_check }}"
        timeout: "{{ etcd_recover_timeout }}"
        accept: "{{ etcd_recover_accept }}"
        refuse: "{{ etcd_recover_refuse }}"
      register: etcd_recover_result

    - name: Keep the nodes that take part
      ansible.builtin.set_fact:
        __etcd_recover_endpoints: "{{ etcd_recover_result.endpoints }}"

    - name: Wait for the cluster, without the nodes that are still missing
      daytwo.talos.talos_health:
        exclude: "{{ etcd_recover_result.missing + [etcd_recover_skip] | flatten }}"
        gates: "{{ etcd_recover_gates }}"
        timeout: "{{ etcd_recover_health_timeout }}"
        accept: "{{ etcd_recover_accept }}"
        refuse: "{{ etcd_recover_refuse }}"
      when: not ansible_check_mode

- name: Say what was restored
  ansible.builtin.debug:
    msg:
      result: "{{ etcd_recover_result.msg }}"
      saved_from_survivors: "{{ etcd_recover_result.salvaged }}"
      to_be_made_anew: "{{ etcd_recover_result.missing }}"
