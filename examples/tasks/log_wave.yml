---
- name: Log the wave
  ansible.builtin.lineinfile:
    path: "{{ repository }}/reports/changes.log"
    line: "{{ now(utc=true, fmt='%FT%TZ') }} {{ talos_cluster_name }} {{ roll_wave.action }} {{ roll_wave.nodes | join(',') }}"
    create: true
    mode: "0644"
  delegate_to: localhost
