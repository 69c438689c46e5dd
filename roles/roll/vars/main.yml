---
__roll_tasks: "{{ role_path }}/../{{ roll_name }}/tasks"

# The tasks that lead up to the pull have its tag, and still have to run under --skip-tags prepull.
__roll_tag_plan: "{{ 'daytwo_talos' if 'plan' in ansible_skip_tags else 'plan' }}"
__roll_tag_prepull: "{{ 'daytwo_talos' if 'prepull' in ansible_skip_tags else 'prepull' }}"

__roll_this_host:
  run: "{{ role_uuid }}"
  settings: "{{ roll_settings }}"
  environment: "{{ environment | default([]) }}"
__roll_variables: "{{ query('ansible.builtin.varnames', '^(' ~ __roll_roles | join('|') ~ ')_') }}"
__roll_roles: "{{ [roll_name] + roll_settings.parts | default({}) | list }}"

# What an operation's task files forward. In a wave that one of the role's parts does, it is that part's.
__roll_role: "{{ roll_wave.role | default(__roll_host.settings.role) }}"
__roll_own: "{{ roll_settings.parts[__roll_role] | default(roll_settings) }}"
__roll_request: "{{ __roll_own.request | default({}) }}"
__roll_selection: "{{ roll_settings.selection | default({}) | combine(__roll_start.selection) }}"
__roll_schedule: "{{ __roll_start.schedules[__roll_role] }}"
# By node, the values that its own host has. Empty where the hosts stand for the whole cluster.
__roll_hosts: "{{ dict(__roll_start.hosts | zip(__roll_start.hosts.values() | map('extract', hostvars, __roll_host_keys))) }}"
__roll_host_keys: "{{ ['__roll_host', 'settings'] + (['parts', __roll_role] if __roll_role != roll_name else []) + ['host'] }}"

__roll_access: "{{ roll_settings.access | combine({'endpoints': __roll_plan.endpoints | default([]) or roll_settings.access.endpoints}) }}"
__roll_notifies: "{{ roll_settings.notify.url | default('') | length > 0 and not ansible_check_mode }}"
__roll_silences: "{{ roll_settings.silence.url | default('') | length > 0 }}"
__roll_policy: "{{ __roll_start.policy | default({}) }}"
# From the stored settings, since a role that a hook calls has its own roll_settings, and inherits the module defaults.
__roll_held:
  lock_token: "{{ __roll_lock.lock_token | default(__roll_host.settings.lock.lock_token) }}"
  lock_duration: "{{ __roll_host.settings.lock.lock_duration }}"
__roll_replanned: "{{ __roll_plan.hops[0].waves | selectattr('replan') | list }}"
__roll_gating:
  gates: "{{ __roll_start.gates }}"
  timeout: "{{ __roll_schedule.health_timeout }}"
  exclude: "{{ __roll_plan.exclude }}"

# The action plugin keeps the whole result of each module for the report, and shows tables and progress.
__roll_results: "{{ query('daytwo.talos.run_results') }}"
__roll_plans: "{{ __roll_results | selectattr('wave_count', 'defined') }}"
__roll_context:
  role: "{{ roll_name }}"
  wave: "{{ __roll_shown.waves[0].number + roll_wave.number - __roll_plan.hops[0].waves[0].number if roll_wave is defined else 0 }}"
  waves: "{{ __roll_shown.waves[0].of + roll_wave.of - __roll_plan.hops[0].waves[0].of if roll_wave is defined else 0 }}"
  quiet: "{{ __roll_quiet | default(false) }}"
  stop: "{{ __roll_stop | default(false) }}"
