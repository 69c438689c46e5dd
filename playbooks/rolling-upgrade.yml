---
# A playbook's collection name cannot hold a hyphen, so the real one is spelled with an underscore.
- name: Upgrade Talos on a whole cluster, wave by wave
  ansible.builtin.import_playbook: rolling_upgrade.yml
