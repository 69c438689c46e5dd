"""The arguments that tell the binary about a task's host and input files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ansible_collections.daytwo.talos.plugins.plugin_utils import files, host, inputs, node_templates, protocol, role_run, vault


def arguments(action: Any, environment: Mapping[str, Any], *, on_bastion: bool) -> dict[str, Any]:
    """The task's own arguments, and the private ones."""
    task, in_background = action._task, bool(action._task.async_val)
    options, in_role = protocol.plain(task.args), files.in_our_role(task)
    folders = files.search_path(action, action._vars)
    found = inputs.Inputs(action._loader, folders, in_background=in_background)
    fallbacks: dict[str, Any] = {}
    known: dict[str, Any] = {}
    added = {"_daytwo_fallbacks": fallbacks, "_daytwo_host": known, "_daytwo_files": found.found}

    if "cluster_dir" in action.FILES and not in_role:
        for name in ("cluster_dir", "cluster_data"):
            if not options.get(name) and (value := action._variable("talos_" + name)):
                options[name] = value
    if options.get("cluster_dir") or action.MODULE in vault.READERS:
        added["_daytwo_vault"] = vault.keyring(action._loader, through_a_file=in_background or on_bastion)

    # A role has checked the name at its start, and must release its lock and report even if the cluster does not answer.
    if action._roll and (action.MODULE == role_run.REPORT or options.get("lock_token")):
        options.pop("cluster_name", None)
    else:
        fallbacks["cluster_name"] = action._variable("talos_cluster_name")

    # A role runs for many nodes on one of their hosts, so there the host stands for no node.
    if not in_role:
        known["address"] = host.address(action._vars)
        if node := action._variable("talos_node_name" if action.MODULE.startswith("k8s_") else "talos_node_address"):
            fallbacks["nodes"] = node

    # The inventory's paths are the controller's, and the task's are the bastion's.
    if on_bastion:
        found.add_remote(action.FILES, options, task.delegate_to)
        return {**options, **added}

    found.add_options(action.FILES, options, inputs.renderer(action._templar, action._vars, folders))
    if "hosts" in action.FILES and action._roll:
        options["hosts"] = node_templates.per_node(action, options, action._variable("__roll_start").get("hosts") or {}, found, folders)
    if "talosconfig" in action.FILES:
        known.update(host.credentials(action._variable, environment, in_background=in_background))
        found.add_options(action.FILES, [known["plugin"], known["variables"]])
        found.add_environment({**os.environ, **environment})
    return {**options, **added}
