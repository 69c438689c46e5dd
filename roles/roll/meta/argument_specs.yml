---
argument_specs:
  main:
    short_description: Internal. The driver that follows any operation's plan
    description: Call one of the other roles instead. This one is not part of the public interface.
    options:
      roll_name:
        type: str
        default: rolling_upgrade
        description: The calling role, whose task files are imported. Ansible needs it before it evaluates any setting.
      roll_settings:
        type: dict
        default: {}
        description: The calling role's variables, as its C(vars/main.yml) arranges them.
