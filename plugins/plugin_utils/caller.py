"""Tells the binary which role runs it, so that a remedy names that role's variables and a command reaches the same cluster."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible import context

# A role's access variables that hold no secret, with the names that every role falls back on.
ACCESS = {
    "talosconfig": "talosconfig",
    "context": "talos_context",
    "endpoints": "talos_endpoints",
    "kubeconfig": "kubeconfig",
    "kube_context": "kube_context",
}

# Only these modules offer commands.
STATUS = "talos_status"
ADVISERS = ("roll_report", STATUS)
# The roles that a status offers to resume without a node.
RESUMABLE = ("rolling_upgrade", "rolling_reboot", "upgrade_kubernetes")


def describe(role: str, module: str, task_vars: Mapping[str, Any], variable: Callable[[str], Any], skipped: Callable[[], list[str]]) -> dict[str, Any]:
    """The value of _daytwo_caller. `variable` gives a variable's templated value or None, and `skipped` the nodes that this run skips."""
    caller: dict[str, Any] = {"role": role, "variables": [name for name in task_vars if name.startswith(f"{role}_")]}
    if module not in ADVISERS:
        return caller

    own = task_vars.get("hostvars", {}).get(task_vars.get("inventory_hostname"), {})
    inline = " ".join(text for text in context.CLIARGS.get("extra_vars") or () if not text.startswith("@"))

    def inherited(name: str) -> Any:
        """The value that another playbook would get from the inventory and the files of variables."""
        return None if re.search(rf"\b{name}\b", inline) else own.get(name)

    # A playbook of the user's may set variables that ours would not see.
    shipped = "__daytwo_talos_playbook" in task_vars
    arguments = _flags()
    for suffix, name in ACCESS.items():
        value = variable(f"{role}_{suffix}")
        if value and not (shipped and inherited(name) == value):
            arguments += ["-e", _assignment(name, _located(value, task_vars) if suffix.endswith("config") else value)]

    if variable("talos_clusters"):
        arguments += ["-e", _assignment("talos_clusters", task_vars["inventory_hostname"])]

    return {
        **caller,
        "arguments": arguments,
        "skip": {**{other: _skipped_by(other, task_vars) for other in RESUMABLE if module == STATUS}, role: skipped()},
        "can_replace": bool(inherited("replace_node_tasks") or inherited("replace_node_terraform_dir")),
    }


def _flags() -> list[str]:
    """The flags of this run that choose the inventory, the files of variables and the Vault passwords."""
    given = context.CLIARGS
    inventories = given.get("inventory") or ()
    pairs = [("-i", source) for source in inventories if source != "/etc/ansible/hosts"]
    pairs += [("-e", text) for text in given.get("extra_vars") or () if text.startswith("@") and Path(text[1:]).is_file()]
    pairs += [("--vault-id", source) for source in given.get("vault_ids") or ()]
    pairs += [("--vault-password-file", path) for path in given.get("vault_password_files") or ()]
    return [str(word) for pair in pairs for word in pair] + (["--ask-vault-pass"] if given.get("ask_vault_pass") else [])


def _located(path: str, task_vars: Mapping[str, Any]) -> str:
    """A path that was found beside the user's playbook would not be found beside ours."""
    folders = [Path(base, sub) for base in task_vars.get("ansible_search_path", ()) for sub in ("files", "")]
    found = (Path(folder, path) for folder in [Path(), *folders])
    return next((str(candidate) for candidate in found if candidate.is_file()), path)


def _assignment(name: str, value: Any) -> str:
    """Ansible splits name=value at spaces, and keeps no lists in it."""
    return f"{name}={value}" if isinstance(value, str) and re.fullmatch(r"[\w@%+:,./~-]+", value) else json.dumps({name: value})


def _skipped_by(role: str, task_vars: Mapping[str, Any]) -> list[str]:
    """The nodes that the play's hosts tell a role to skip, by name or with a yes of their own."""
    names = []
    for host in task_vars.get("ansible_play_hosts_all", ()):
        own = task_vars["hostvars"][host]
        # Hosts that stand for clusters have nothing to do with each other.
        if "talos_clusters" in task_vars and host != task_vars["inventory_hostname"]:
            continue
        value = own.get(f"{role}_skip") or []
        for entry in (str(item).strip() for item in (value if isinstance(value, list) else str(value).split(","))):
            if entry.lower() in ("true", "yes"):
                names.append(str(own.get("talos_node_name", own.get("ansible_host", host))))
            elif entry.lower() not in ("", "false", "no"):
                names.append(entry)
    return names
