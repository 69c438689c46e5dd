"""What the action plugin adds for a module that one of our roles runs: a log for the report, plain tables, and short failures."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail

from ansible_collections.daytwo.talos.plugins.plugin_utils import protocol
from ansible_collections.daytwo.talos.plugins.plugin_utils.binary import COLLECTION

START = "talos_run_start"
REPORT = "roll_report"
CONFIGS = "talos_config_info"


def is_own(task: Any) -> bool:
    """Whether a task is written in one of our roles, and not in a user's hook."""
    return Path(task.get_path() or ".").resolve().is_relative_to(COLLECTION / "roles")


def results(host: str) -> list[Any]:
    """The results of the modules that the current role has run on a host."""
    log = _log(host)
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def prefix(context: Mapping[str, Any]) -> str:
    """What goes before a line of progress."""
    wave, waves = str(context["wave"]), str(context["waves"])
    return time.strftime("%H:%M:%S ") + (f"[{wave:>{len(waves)}}/{waves}] " if wave != "0" else "")


def conclude(module: str, result: dict[str, Any], context: Mapping[str, Any], host: str, show: Callable[[str], None]) -> dict[str, Any]:
    """Log and show a module's result, and return what Ansible is to get."""
    # These are whole configs with their secrets, and the log is a file.
    if module == CONFIGS:
        if not result.get("failed"):
            return result
        result = {**result, "nodes": []}

    if context["stop"]:
        reason = result.get("failure", result)["reason"]
        return {"failed": True, "changed": False, "reason": reason, "msg": f"{context['role']} failed [{reason}]. The summary above says why."}

    if context["summarised"] and module != REPORT:
        with _log(host).open("w" if module == START else "a") as log:
            print(json.dumps({key: value for key, value in protocol.plain(result).items() if key != "diff"}), file=log)

    if result.get("table") and not context["quiet"] and str(context["wave"]) == "0":
        show("\n".join(result["table"]))

    if result.get("failed") and context["summarised"] and module != REPORT:
        kept = {key: result[key] for key in ("failed", "changed", "reason", "warnings", "diff") if key in result}
        return {**kept, "logged": True, "msg": "The summary below says why."}

    # Ansible takes a plan's list of skipped nodes for a skipped task.
    return {key: value for key, value in result.items() if key != "skipped"}


def find_hooks(result: dict[str, Any], find: Callable[[str], str]) -> dict[str, Any]:
    """Replace the paths of the hooks, and of the role's own task file, by those of the files that they stand for."""
    try:
        for schedule in result.get("schedules", {}).values():
            schedule["hooks"] = {moment: [find(str(path)) for path in paths] for moment, paths in schedule["hooks"].items()}
        if result.get("tasks"):
            result["tasks"] = find(result["tasks"])
    except AnsibleActionFail as error:
        return {**result, **protocol.failure("invalid_argument", f"Nothing was changed: the task file {error.message}")}
    return result


def _log(host: str) -> Path:
    # Ansible deletes this folder when it ends.
    return Path(constants.DEFAULT_LOCAL_TMP, f"daytwo-talos-{hashlib.sha256(host.encode()).hexdigest()[:16]}.jsonl")
