---
- name: Read where the cluster stands
  daytwo.talos.talos_status:
  register: status_result
