"""Gathers what the inventory says about a task's host. The binary decides which of it applies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleError

CONTROLLER_NAMES = ("localhost", "127.0.0.1", "::1")
# The variable for each option.
ACCESS = {name: name for name in ("talosconfig", "talosconfig_content", "talos_context", "kubeconfig", "kubeconfig_content", "kube_context")}
ACCESS["endpoints"] = "talos_endpoints"


def credentials(variable: Callable[[str], Any], environment: Iterable[str], *, in_background: bool) -> dict[str, Any]:
    """The host's ways to reach its cluster, as part of _daytwo_host."""
    values: dict[str, Any] = {}
    unusable: dict[str, str] = {}

    for option, name in ACCESS.items():
        try:
            value = variable(name)
        except AnsibleError as error:
            # Ansible's words can quote the value.
            undefined = re.search(r"'\w+' is undefined", str(error))
            unusable[option] = f"the variable {name} cannot be evaluated" + (f": {undefined[0]}" if undefined else "")
            continue

        if isinstance(value, Mapping):
            # Any other dictionary is a namesake, such as a registered result.
            if "contexts" in value:
                values[option.removesuffix("_content") + "_content"] = value
        elif value:
            values[option] = value

    for option in ("talosconfig_content", "kubeconfig_content"):
        if in_background and values.pop(option, None):
            unusable[option] = f"under async Ansible would write the variable {option} to disk. Run the task without async, or give a path"

    return {"plugin": variable("talos_node_access") or {}, "variables": values, "unusable": unusable, "environment": list(environment)}


def address(task_vars: Mapping[str, Any]) -> str:
    """The node that a hand-written host stands for."""
    name = task_vars.get("inventory_hostname", "localhost")
    if name in CONTROLLER_NAMES:
        return ""
    # The task's own ansible_host may be that of the machine that it is delegated to.
    return str(task_vars["hostvars"][name].get("ansible_host") or name)


def job_environment(variable: Callable[[str], Any]) -> dict[str, str]:
    """AWX's job and user, for the lock to name its holder by."""
    values = {"JOB_ID": variable("awx_job_id"), "AWX_USER_NAME": variable("awx_user_name")}
    return {name: str(value) for name, value in values.items() if value}
