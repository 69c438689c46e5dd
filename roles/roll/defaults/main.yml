---
# Both callers set it. The default lets this role be loaded on its own, as linters do.
roll_name: rolling_upgrade
