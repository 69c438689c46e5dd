from __future__ import annotations

DOCUMENTATION = r"""
name: cluster_hosts
short_description: Internal. The hosts that a role runs for
version_added: 0.2.0
description:
  - A role runs once for each cluster, on the first of the hosts that reach it with the same credentials.
  - It is not part of the public interface.
options:
  _terms:
    description: The fact in which each host has noted its settings.
    type: list
    elements: str
author:
  - The daytwo.talos authors
"""

RETURN = r"""
_raw:
  description: On that first host, the option C(hosts) of M(daytwo.talos.talos_run_start). On the others, nothing.
  type: list
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ansible_collections.daytwo.talos.plugins.plugin_utils import play, protocol
from ansible_collections.daytwo.talos.plugins.plugin_utils.host import CONTROLLER_NAMES


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[Any]:
        self._variables, self._fact = variables, terms[0]
        self._nodes = set(play.nodes(variables))
        pattern = self._templar.template(variables.get("talos_clusters", ""))
        self._clusters = play.matching(pattern, variables, self._loader) if pattern else []
        own, batch = variables["inventory_hostname"], variables["ansible_play_batch"]
        cluster = self._cluster(own)

        if next((name for name in batch if self._cluster(name) == cluster), own) != own:
            return []

        if variables.get(play.MARKER) and own not in self._clusters:
            self._refuse_unseen_clusters()

        places = dict.fromkeys(self._neighbours(own), "inventory")
        places.update(dict.fromkeys(variables["ansible_play_hosts_all"], "play"))
        places.update((name, "batch") for name in batch if self._cluster(name) == cluster)
        return [self._describe(name, place) for name, place in places.items()]

    def _refuse_unseen_clusters(self) -> None:
        if any("talos_clusters" in self._variables["hostvars"][name] for name in (*self._variables["groups"]["all"], "localhost")):
            raise AnsibleLookupError(
                "Nothing was changed. talos_clusters is set in the inventory, in group_vars or in host_vars, "
                "which Ansible reads only after it has chosen a play's hosts. Give it as an extra variable: -e talos_clusters=GROUP"
            )

    def _cluster(self, name: str) -> Any:
        """What is equal for the hosts of one cluster. It is None for a host that skipped the role."""
        host = self._variables["hostvars"][name]
        noted = host.get(self._fact, {})
        if noted.get("run") != self._variables["role_uuid"]:
            return None

        access = protocol.plain(noted["settings"]["access"])
        # Each node may be its own endpoint.
        access["endpoints"] = str(access["endpoints"]).replace(str(host.get("ansible_host", name)), "")
        return protocol.plain([access, host.get("talos_node_access"), noted["environment"], name if name in self._clusters else ""])

    def _neighbours(self, name: str) -> list[str]:
        """The hosts that share a group with one. If some of them are nodes, it is meant to be one too."""
        if self._kind(name) in ("controller", "cluster"):
            return []
        groups = self._variables["groups"]
        return [other for group in (*self._variables["group_names"], *play.NODE_GROUPS) for other in groups.get(group, ())]

    def _kind(self, name: str) -> str:
        if name in self._clusters:
            return "cluster"
        if name in CONTROLLER_NAMES:
            return "controller"
        return "node" if self._variables.get(play.MARKER) or name in self._nodes else ""

    def _describe(self, name: str, place: str) -> dict[str, Any]:
        host = self._variables["hostvars"][name]
        return {
            "name": name,
            "node": host.get("talos_node_name", ""),
            "address": host.get("talos_node_address") or host.get("ansible_host", ""),
            "kind": self._kind(name),
            "place": place,
            "settings": host[self._fact]["settings"] if place == "batch" else {},
        }
