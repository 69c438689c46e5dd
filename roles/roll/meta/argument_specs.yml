---
argument_specs:
  main:
    short_description: Internal. The waves that rolling_upgrade and rolling_reboot share
    description: Call one of those two roles instead. This one reads their variables, and is not part of the public interface.
    options:
      roll_name:
        type: str
        default: rolling_upgrade
        choices: [rolling_upgrade, rolling_reboot]
        description: The calling role.
