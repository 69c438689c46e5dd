"""Renders a .j2 config or patch once for each node, with the variables of the host that stands for it.

A role runs on one host for all of them. Without this, every node would get that host's name and settings.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible_collections.daytwo.talos.plugins.plugin_utils import inputs


def per_node(action: Any, options: Mapping[str, Any], hosts: Mapping[str, str], found: inputs.Inputs, folders: list[str]) -> dict[str, Any]:
    """The option hosts, in which each template has a name of its own for each node. `hosts` has the host of each node."""
    shape = action.FILES["hosts"]["*"]
    given = options.get("hosts") if isinstance(options.get("hosts"), Mapping) else {}
    result = dict(given or {})

    for node, host in hosts.items():
        own = {name: value for name, value in (result.get(node) or {}).items() if value not in (None, "")}
        # The common options are those of the host that runs the role, and not this node's.
        sources = {name: own.get(name) for name in shape}
        templates = {name: value for name, value in sources.items() if any(inputs.is_template(*file) for file in inputs.named_files(shape[name], value))}
        if not templates:
            continue

        manager = action._task.get_variable_manager()
        variables = manager.get_vars(play=action._task.get_play(), host=manager._inventory.get_host(host), task=action._task)
        render = inputs.renderer(action._templar, variables, folders)

        def rename(path: str, node: str = node, render: inputs.Render = render) -> str:
            name = f"{path} for {node}"
            found.found[name] = found.describe(path, folders, "config", render)
            return name

        result[node] = {**own, **{name: _renamed(shape[name], value, rename) for name, value in templates.items()}}
    return result


def _renamed(shape: Any, value: Any, rename: Callable[[str], str]) -> Any:
    value = inputs.parsed(shape, value)
    if isinstance(value, list):
        return [_renamed(shape, item, rename) for item in value]
    if isinstance(value, Mapping) and isinstance(shape, Mapping):
        return {key: _renamed(shape["*"], item, rename) for key, item in value.items()}
    return next((rename(path) for kind, path in inputs.named_files(shape, value) if inputs.is_template(kind, path)), value)
