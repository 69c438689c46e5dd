---
# Every node has the version by now, so this upgrades none. It also runs when there was
# nothing to upgrade, which finishes a run that was killed before it came here.
- name: Set the install image in each node's config
  daytwo.talos.talos_upgrade:
    nodes: "{{ __roll_first_plan.nodes | map(attribute='name') }}"
    version: "{{ rolling_upgrade_version }}"
    image: "{{ rolling_upgrade_image }}"
    images: "{{ rolling_upgrade_images }}"
    schematic: "{{ rolling_upgrade_schematic }}"
    factory: "{{ rolling_upgrade_factory }}"
    update_install_image: true
    uncordon: false
    lock_token: "{{ __roll_given_token }}"
    accept: "{{ __roll_accept }}"
  when:
    - __roll_first_plan.nodes | length > 0
    - not ansible_check_mode or __roll_first_plan.hops | length == 0
