from __future__ import annotations

DOCUMENTATION = r"""
name: play_hosts
short_description: Internal. The hosts of this collection's playbooks
version_added: 0.2.0
description:
  - They are those of C(talos_clusters); or else the inventory's Talos nodes, or what C(--limit) names; or else localhost.
  - It is not part of the public interface.
author:
  - The daytwo.talos authors
"""

RETURN = r"""
_raw:
  description: One dictionary, with the play's C(hosts) and C(serial).
  type: list
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ansible_collections.daytwo.talos.plugins.plugin_utils import play
from ansible_collections.daytwo.talos.plugins.plugin_utils.host import CONTROLLER_NAMES


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[Any]:
        if "talos_clusters" in variables:
            return [{"hosts": self._templar.template(variables["talos_clusters"]), "serial": 1}]

        nodes = play.nodes(variables)
        if limit := variables.get("ansible_limit"):
            limited = [name for name in play.matching(limit, variables, self._loader) if name not in CONTROLLER_NAMES]
            nodes = [name for name in limited if name in nodes] or limited

        # One batch, so that the plan orders the nodes and not the inventory.
        return [{"hosts": nodes or "localhost", "serial": "100%"}]
