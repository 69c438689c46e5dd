"""One call of the binary on the controller: JSON on stdin, progress on stderr, JSON on stdout."""

from __future__ import annotations

import datetime
import json
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible_collections.daytwo.talos.plugins.plugin_utils.binary import NoBinary, collection_version
from ansible_collections.daytwo.talos.plugins.plugin_utils.process import supervise

PROGRESS_PREFIX = "progress: "


def request(module: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {**plain(arguments), "_daytwo_module": module, "_daytwo_version": collection_version()}


def call(binary: Path, arguments: Mapping[str, Any], environment: Mapping[str, Any], say: Callable[[str], None]) -> dict[str, Any]:
    crash_report: list[str] = []

    def on_stderr(line: str) -> None:
        if line.startswith(PROGRESS_PREFIX):
            say(line[len(PROGRESS_PREFIX) :])
        else:
            crash_report.append(line)

    try:
        code, stdout = supervise(
            [str(binary)],
            stdin=json.dumps({**arguments, "_daytwo_progress": True}).encode(),
            environment={**os.environ, **{str(name): str(value) for name, value in environment.items()}},
            on_stderr=on_stderr,
        )
    except OSError as error:
        raise NoBinary(f"Cannot run {binary}: {error.strerror}. Is it the binary for this platform?") from None

    try:
        return dict(json.loads(stdout))
    except (TypeError, ValueError):
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        headline = f"{binary} {ending} and gave no result. It may have changed something: run the task again to see where it stands."
        return failure("error", "\n".join([headline, *crash_report[:20]]))


def failure(reason: str, message: str) -> dict[str, Any]:
    """A failed result with the keys that every module returns."""
    return {"failed": True, "changed": False, "reason": reason, "msg": message, "findings": [], "steps": []}


def plain(value: Any) -> Any:
    """Reduce Ansible's own types, vaulted strings among them, to what JSON can hold."""
    if value is None or isinstance(value, (bool, int)):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)
