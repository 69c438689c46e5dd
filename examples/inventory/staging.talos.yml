---
plugin: daytwo.talos.talos
talosconfig: ../secrets/staging.talosconfig
host_prefix: staging-
groups:
  staging: true
