---
plugin: daytwo.talos.talos
talosconfig: ../secrets/prod.talosconfig
host_prefix: prod-
groups:
  prod: true
