from __future__ import annotations

DOCUMENTATION = r"""
name: talos
short_description: The nodes of a Talos cluster
description:
  - Makes a host of each node, under its Kubernetes name, in the group C(talos_nodes) and in C(talos_controlplane) or C(talos_worker).
  - Each key that M(daytwo.talos.talos_info) returns for a node becomes a variable with the prefix C(talos_node_),
    such as C(talos_node_version), C(talos_node_schematic) and C(talos_node_labels). None is ever evaluated as a template.
  - On such a host, the modules of this collection work on that node, and reach the cluster as the inventory did, unless the task says otherwise.
  - The talosconfig and the kubeconfig may be encrypted with Ansible Vault. The hosts' variables hold only their paths.
  - The name of the inventory file must end in C(talos.yml) or C(talos.yaml).
notes:
  - Talos has no SSH, so a play on these hosts must not gather facts. Delegate tasks of other collections to localhost.
  - Ansible only warns when an inventory cannot be read, and a play with no hosts succeeds. Set E(ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED).
author:
  - The daytwo.talos authors
extends_documentation_fragment:
  - constructed
  - inventory_cache
options:
  plugin:
    description: Marks the file as one for this plugin.
    type: str
    required: true
    choices: [daytwo.talos.talos]
  talosconfig:
    description: Path of the talosconfig, absolute or relative to the inventory file. The default is E(TALOSCONFIG), then talosctl's own places.
    type: str
  context:
    description: The talosconfig's context. The default is its current one.
    type: str
    aliases: [talos_context]
  endpoints:
    description: Talos endpoints to use instead of those in the talosconfig.
    type: list
    elements: str
  kubeconfig:
    description: Path of the kubeconfig, absolute or relative to the inventory file. The default is that of the modules.
    type: str
  kube_context:
    description: The kubeconfig's context. The default is its current one.
    type: str
  cluster_name:
    description: The cluster's name. If the credentials lead to another cluster, the inventory is not read.
    type: str
    version_added: 0.2.0
  nodes:
    description: Addresses or Kubernetes names of the nodes to list. The default is every node of the cluster.
    type: list
    elements: str
    aliases: [node]
  host_prefix:
    description: Put before each host's name, for an inventory of several clusters whose nodes have the same names.
    type: str
    default: ""
  timeout:
    description: How long reading the cluster may take. Seconds, or a duration such as V(90s).
    type: raw
  connect_timeout:
    description: How long to wait for an API that does not answer at all, while the inventory is read. The default is 10 seconds.
    type: raw
"""

EXAMPLES = r"""
# production.talos.yml
plugin: daytwo.talos.talos
talosconfig: ~/.talos/config
context: production
keyed_groups:
  - key: talos_node_labels['topology.kubernetes.io/zone']
    prefix: zone
groups:
  outdated: talos_node_version is version('v1.9.0', '<')
compose:
  rack: talos_node_labels['example.org/rack']
"""

import hashlib
import json
import os
from collections.abc import Iterable
from typing import Any

from ansible.errors import AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import wrap_var

from ansible_collections.daytwo.talos.plugins.plugin_utils import binary, inputs, protocol

ALL_NODES = "talos_nodes"
ROLES = ("controlplane", "worker")


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "daytwo.talos.talos"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(("talos.yml", "talos.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        self._refuse_unknown(self._read_config_data(path))

        access = self._access(os.path.dirname(os.path.abspath(path)))
        nodes = self._cached_nodes(path, {**access, "nodes": self.get_option("nodes")}, refresh=not cache)

        self.inventory.add_group(ALL_NODES)
        for role in ROLES:
            self.inventory.add_child(ALL_NODES, self.inventory.add_group(f"talos_{role}"))
        for node in nodes:
            self._add_host({f"talos_node_{key}": value for key, value in {**node, "access": access}.items()})

    def _refuse_unknown(self, settings: Iterable[str]) -> None:
        """Ansible passes over a misspelt option, which here could mean reading another cluster."""
        known = {name for option, definition in self.option_definitions.items() for name in (option, *definition.get("aliases", ()))}
        unknown = sorted(str(name) for name in settings if name not in known)
        if unknown:
            raise AnsibleParserError(f"Unknown in {self.NAME}: {', '.join(unknown)}. Known: {', '.join(sorted(known))}.")

    def _access(self, folder: str) -> dict[str, Any]:
        """The connection options, under names that mean the same in every module."""
        access = {"talos_context": self.get_option("context"), "endpoints": self.get_option("endpoints"), "kube_context": self.get_option("kube_context")}
        for name in ("talosconfig", "kubeconfig"):
            if self.get_option(name):
                access[name] = os.path.join(folder, os.path.expanduser(self.get_option(name)))
        return {name: protocol.plain(value) for name, value in access.items() if value}

    def _cached_nodes(self, path: str, arguments: dict[str, Any], *, refresh: bool) -> Any:
        if not self.get_option("cache"):
            return self._nodes(arguments)

        # An edited file or another environment may mean another cluster, whose nodes the cache does not hold.
        source = json.dumps([arguments, *map(os.environ.get, ("TALOSCONFIG", "KUBECONFIG", "K8S_AUTH_KUBECONFIG"))], sort_keys=True)
        key = f"{self.get_cache_key(path)}_{hashlib.sha256(source.encode()).hexdigest()[:12]}"
        nodes = None if refresh else self._cache.get(key)
        if nodes is None:
            nodes = self._cache[key] = self._nodes(arguments)
        return nodes

    def _nodes(self, arguments: dict[str, Any]) -> Any:
        def say(line: str) -> None:
            Display().display(line, stderr=True)

        found = inputs.Inputs(self.loader, [])
        found.add_options({"talosconfig": "credentials", "kubeconfig": "credentials"}, arguments)
        found.add_environment(os.environ)

        settings = {name: self.get_option(name) for name in ("cluster_name", "timeout", "connect_timeout")}
        request = protocol.request("talos_info", {**arguments, **settings, "_daytwo_host": {"plugin": arguments}, "_daytwo_files": found.found})
        result = protocol.call(binary.find(binary.own_platform(), say), request, {}, say)
        if result["failed"]:
            raise AnsibleParserError(result["msg"])
        for warning in result.get("warnings", []):
            Display().warning(warning)
        return result["nodes"]

    def _add_host(self, variables: dict[str, Any]) -> None:
        name, address = self.get_option("host_prefix") + variables["talos_node_name"], variables["talos_node_address"]
        other = self.inventory.hosts[name].vars if name in self.inventory.hosts else {}
        if any(other.get(key, variables[key]) != variables[key] for key in ("talos_node_address", "talos_node_access")):
            raise AnsibleParserError(f"The inventory already has a host {name} from another Talos source. Give each source a host_prefix.")

        # Whoever may label a node must not be able to run Jinja on the controller.
        variables = wrap_var({**variables, "ansible_host": address})
        self.inventory.add_host(name, group=f"talos_{variables['talos_node_role']}")
        for key, value in variables.items():
            self.inventory.set_variable(name, key, value)

        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), variables, name, strict=strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, name, strict=strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, name, strict=strict)
