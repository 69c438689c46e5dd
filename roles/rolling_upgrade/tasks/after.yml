---
# Every node has the version by now, so this upgrades none. It also runs when there was
# nothing to upgrade, which finishes a run that was killed before it came here.
- name: Set the install image in each node's config
  daytwo.talos.talos_upgrade:
    nodes: "{{ __roll_plan.nodes | map(attribute='name') }}"
    version: "{{ roll_settings.request.talos_version | default(__roll_request.version) }}"
    hosts: "{{ __roll_hosts }}"
    update_install_image: true
    uncordon: false
  module_defaults:
    daytwo.talos.talos_upgrade: "{{ __roll_own.installer }}"
  when: __roll_request.update_install_image | bool and not (ansible_check_mode and __roll_plan.hops | length > 0)
