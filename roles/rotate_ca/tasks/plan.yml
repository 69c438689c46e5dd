---
- name: Plan the rotation
  daytwo.talos.talos_rotate_plan:
    secrets: "{{ __roll_request.secrets }}"
    batch_size: "{{ __roll_request.batch_size }}"
  module_defaults:
    daytwo.talos.talos_rotate_plan: "{{ roll_settings.change }}"
  register: __roll_plan # noqa: var-naming[no-role-prefix]
