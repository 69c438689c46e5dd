---
repository: "{{ inventory_dir | dirname }}"

# Every role that changes nodes runs these.
talos_hooks:
  after_wave: "{{ repository }}/tasks/log_wave.yml"
  on_failure: "{{ repository }}/tasks/log_failure.yml"

rolling_upgrade_report: "{{ repository }}/reports/"
rolling_config_patches: [time.yaml, labels.yaml.j2]
