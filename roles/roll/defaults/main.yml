---
# Every caller sets both. The defaults let this role be loaded on its own, as linters do.
roll_name: rolling_upgrade
roll_settings: {}
