"""Tells the binary which role runs it, so that a remedy names that role's variables and a command reaches the same cluster."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible import context

PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"

# A role's access variables that hold no secret, with the names that every role falls back on.
ACCESS = {
    "talosconfig": "talosconfig",
    "context": "talos_context",
    "endpoints": "talos_endpoints",
    "kubeconfig": "kubeconfig",
    "kube_context": "kube_context",
}

# Only these modules offer commands.
ADVISERS = ("roll_report", "talos_status")


def describe(role: str, module: str, task_vars: Mapping[str, Any], variable: Callable[[str], Any]) -> dict[str, Any]:
    """The value of _daytwo_caller. `variable` gives a variable's templated value, or None."""
    caller: dict[str, Any] = {"role": role, "variables": [name for name in task_vars if name.startswith(f"{role}_")]}
    if module not in ADVISERS:
        return caller

    own = task_vars.get("hostvars", {}).get(task_vars.get("inventory_hostname"), {})
    inline = " ".join(text for text in context.CLIARGS.get("extra_vars") or () if not text.startswith("@"))

    def inherited(name: str) -> Any:
        """The value that another playbook would get from the inventory and the files of variables."""
        return None if re.search(rf"\b{name}\b", inline) else own.get(name)

    # A playbook of the user's may set variables that ours would not see.
    shipped = Path(str(task_vars.get("playbook_dir", ""))).resolve() == PLAYBOOKS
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
        "skip": _names(variable(f"{role}_skip")),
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


def _names(value: Any) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [str(item).strip() for item in items if str(item).strip()]
