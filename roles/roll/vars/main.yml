---
# The calling role's variables, which carry its name as their prefix.
__roll_hooks: "{{ lookup('ansible.builtin.vars', roll_name ~ '_hooks') }}"
__roll_window: "{{ lookup('ansible.builtin.vars', roll_name ~ '_window') }}"
__roll_confirm: "{{ lookup('ansible.builtin.vars', roll_name ~ '_confirm') }}"
__roll_confirm_waves: "{{ lookup('ansible.builtin.vars', roll_name ~ '_confirm_waves') }}"
__roll_gates: "{{ lookup('ansible.builtin.vars', roll_name ~ '_gates') }}"
__roll_soak: "{{ lookup('ansible.builtin.vars', roll_name ~ '_soak') }}"
__roll_health_timeout: "{{ lookup('ansible.builtin.vars', roll_name ~ '_health_timeout') }}"
__roll_report: "{{ lookup('ansible.builtin.vars', roll_name ~ '_report') }}"
__roll_resume: "{{ lookup('ansible.builtin.vars', roll_name ~ '_resume') }}"
__roll_reboot_mode: "{{ lookup('ansible.builtin.vars', roll_name ~ '_reboot_mode') }}"
__roll_accept: "{{ lookup('ansible.builtin.vars', roll_name ~ '_accept') }}"
__roll_refuse: "{{ lookup('ansible.builtin.vars', roll_name ~ '_refuse') }}"
__roll_lock_duration: "{{ lookup('ansible.builtin.vars', roll_name ~ '_lock_duration') }}"
__roll_lock_wait: "{{ lookup('ansible.builtin.vars', roll_name ~ '_lock_wait') }}"
__roll_given_token: "{{ lookup('ansible.builtin.vars', roll_name ~ '_lock_token') }}"
__roll_given_endpoints: "{{ lookup('ansible.builtin.vars', roll_name ~ '_endpoints') }}"

# Without these the roll takes a shorter way, since Ansible spends time and a line of the log on each task that it skips.
__roll_attended: "{{ __roll_hooks | length > 0 or __roll_window | length > 0 or __roll_confirm | bool or __roll_confirm_waves | bool }}"

__roll_access:
  talosconfig: "{{ lookup('ansible.builtin.vars', roll_name ~ '_talosconfig') }}"
  talosconfig_content: "{{ lookup('ansible.builtin.vars', roll_name ~ '_talosconfig_content') }}"
  kubeconfig: "{{ lookup('ansible.builtin.vars', roll_name ~ '_kubeconfig') }}"
  kubeconfig_content: "{{ lookup('ansible.builtin.vars', roll_name ~ '_kubeconfig_content') }}"
  kube_context: "{{ lookup('ansible.builtin.vars', roll_name ~ '_kube_context') }}"
  connect_timeout: "{{ lookup('ansible.builtin.vars', roll_name ~ '_connect_timeout') }}"
  talos_context: "{{ lookup('ansible.builtin.vars', roll_name ~ '_context') }}"
  # The plan adds the control plane nodes, so that no later task depends on a VIP.
  endpoints: "{{ __roll_endpoints or __roll_given_endpoints }}"

__roll_evacuation:
  drain: "{{ lookup('ansible.builtin.vars', roll_name ~ '_drain') }}"
  delete_options: "{{ lookup('ansible.builtin.vars', roll_name ~ '_delete_options') }}"
  keep_available: "{{ lookup('ansible.builtin.vars', roll_name ~ '_keep_available') }}"
  wait_for_replacements: "{{ lookup('ansible.builtin.vars', roll_name ~ '_wait_for_replacements') }}"
  surge: "{{ lookup('ansible.builtin.vars', roll_name ~ '_surge') }}"
  rules: "{{ lookup('ansible.builtin.vars', roll_name ~ '_rules') }}"
  reboot_timeout: "{{ lookup('ansible.builtin.vars', roll_name ~ '_reboot_timeout') }}"
  accept: "{{ lookup('ansible.builtin.vars', roll_name ~ '_accept') }}"
  refuse: "{{ lookup('ansible.builtin.vars', roll_name ~ '_refuse') }}"

__roll_selection:
  nodes: "{{ lookup('ansible.builtin.vars', roll_name ~ '_nodes') }}"
  selector: "{{ lookup('ansible.builtin.vars', roll_name ~ '_selector') }}"
  skip: "{{ lookup('ansible.builtin.vars', roll_name ~ '_skip') }}"
  skip_selector: "{{ lookup('ansible.builtin.vars', roll_name ~ '_skip_selector') }}"
  batch_size: "{{ lookup('ansible.builtin.vars', roll_name ~ '_batch_size') }}"
  canary: "{{ lookup('ansible.builtin.vars', roll_name ~ '_canary') }}"

__roll_held:
  lock_token: "{{ __roll_lock.lock_token }}"
  lock_duration: "{{ __roll_lock_duration }}"

__roll_gating:
  gates: "{{ __roll_gates }}"
  exclude: "{{ __roll_first_plan.skipped }}"
  timeout: "{{ __roll_health_timeout }}"
  accept: "{{ __roll_accept }}"
  refuse: "{{ __roll_refuse }}"
