"""What an inventory says of which hosts are Talos nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.plugins.loader import lookup_loader

from ansible_collections.daytwo.talos.plugins.plugin_utils.host import CONTROLLER_NAMES

# The inventory plugin's groups, which a hand-written inventory may use too.
NODE_GROUPS = ("talos_nodes", "talos_controlplane", "talos_worker")
# Set in this collection's playbooks, whose hosts are never anything but clusters, nodes or localhost.
MARKER = "__daytwo_talos_playbook"


def nodes(variables: Mapping[str, Any]) -> list[str]:
    members = (name for group in NODE_GROUPS for name in variables["groups"].get(group, ()))
    return [name for name in dict.fromkeys(members) if name not in CONTROLLER_NAMES]


def matching(pattern: Any, variables: Mapping[str, Any], loader: Any) -> list[str]:
    """The hosts that a pattern names, as in a play's hosts."""
    return list(lookup_loader.get("ansible.builtin.inventory_hostnames", loader=loader).run(pattern, variables))
