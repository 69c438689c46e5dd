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
WINDOW = "maintenance_window"
REPLAN = "talos_wave_plan"


def is_own(task: Any) -> bool:
    """Whether a task is written in one of our roles, and not in a user's hook."""
    return Path(task.get_path() or ".").resolve().is_relative_to(COLLECTION / "roles")


def results(host: str, log: str = "roll") -> list[Any]:
    """The results of the modules that the current role has run on a host. A role without a lock has a log of its own, since a hook may call it."""
    path = _log(host, log)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def start(context: Mapping[str, Any], host: str) -> dict[str, Any]:
    """The result of the task that began the run, or nothing before that."""
    path = _log(host, context.get("log", "roll"))
    if not path.exists():
        return {}
    with path.open() as log:
        return dict(json.loads(log.readline() or "{}"))


def prefix(context: Mapping[str, Any]) -> str:
    """What goes before a line of progress."""
    wave, waves = str(context["wave"]), str(context["waves"])
    return time.strftime("%H:%M:%S ") + (f"[{wave:>{len(waves)}}/{waves}] " if wave != "0" else "")


def time_left(context: Mapping[str, Any], host: str) -> str:
    """What to add to a wave's first line: how long the rest takes, if it goes as the waves so far did, or else as the plan expects."""
    wave, waves, pace = int(context["wave"]), int(context["waves"]), _pace(host)
    if not wave or not pace or pace["wave"] == wave:
        return ""

    seconds = (pace["ended"] - pace["began"]) / pace["wave"] * (waves - wave + 1) if pace["wave"] else pace["expected"]
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"; about {hours}h{minutes}m left" if hours else f"; about {minutes}m left" if minutes else ""


def _pace(host: str) -> dict[str, Any]:
    path = _log(host, "pace")
    return dict(json.loads(path.read_text())) if path.exists() else {}


def _note_pace(module: str, result: Mapping[str, Any], wave: int, host: str) -> None:
    """Keep the little that time_left needs apart from the log, which grows with every wave."""
    now = time.time()
    pace = {"wave": 0, "expected": 0, **({} if module == START else _pace(host))}
    if wave or pace["wave"]:
        pace.update(wave=wave or pace["wave"], ended=now)
    else:
        pace.update(began=now, expected=result.get("expected_seconds", pace["expected"]))
    _log(host, "pace").write_text(json.dumps(pace))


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

    if module != REPORT:
        entry = {key: value for key, value in protocol.plain(result).items() if key != "diff"}
        with _log(host, context.get("log", "roll")).open("w" if module == START else "a") as log:
            print(json.dumps({**entry, "module": module, "wave": int(context["wave"]), "ended": time.time()}), file=log)
        # These two come before a wave's first line.
        if "log" not in context and module not in (WINDOW, REPLAN):
            _note_pace(module, result, int(context["wave"]), host)

    # A later task reports what this one found, and how it failed.
    if context.get("reported_later"):
        return {**result, "failed": False, "warnings": []}

    if result.get("table") and not context["quiet"] and str(context["wave"]) == "0":
        show("\n".join(result["table"]))

    if result.get("failed") and module != REPORT:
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


def _log(host: str, log: str) -> Path:
    # Ansible deletes this folder when it ends.
    return Path(constants.DEFAULT_LOCAL_TMP, f"daytwo-talos-{log}-{hashlib.sha256(host.encode()).hexdigest()[:16]}.jsonl")
