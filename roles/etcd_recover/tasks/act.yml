---
- name: Verify the snapshot, save and wipe the survivors, and restore
  daytwo.talos.talos_etcd_recover:
  module_defaults:
    daytwo.talos.talos_etcd_recover: "{{ roll_settings.request }}"
  register: etcd_recover_result

- name: Wait for the cluster, without the nodes that are still missing
  daytwo.talos.talos_health:
    endpoints: "{{ etcd_recover_result.endpoints }}"
    exclude: "{{ etcd_recover_result.missing + [roll_settings.gates.exclude] | flatten }}"
  module_defaults:
    daytwo.talos.talos_health: "{{ roll_settings.gates }}"
  when: not ansible_check_mode

- name: Say what was restored
  daytwo.talos.roll_report:
    notes:
      - "{{ etcd_recover_result.msg }}"
      - "Saved from the survivors: {{ etcd_recover_result.salvaged | join(', ') or 'nothing' }}"
      - "To be made anew: {{ etcd_recover_result.missing | join(', ') or 'no node' }}"
