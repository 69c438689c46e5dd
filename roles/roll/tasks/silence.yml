---
- name: "{{ 'Silence the alerts of ' ~ __roll_silenced | join(', ') if __roll_silenced else 'Lift the silences' }}"
  daytwo.talos.alertmanager_silence:
    cluster: "{{ __roll_start.cluster }}"
    nodes: "{{ __roll_silenced }}"
    addresses: "{{ __roll_plan.nodes | selectattr('name', 'in', __roll_silenced) | items2dict('name', 'address') }}"
    keep_renewed: true
  module_defaults:
    daytwo.talos.alertmanager_silence: "{{ roll_settings.silence | combine(__roll_policy) }}"
  changed_when: false
  when: __roll_silences
