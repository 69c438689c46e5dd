"""Starts the process that keeps the maintenance lock or a silence renewed while Ansible works between our modules."""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, cast

from ansible.module_utils.parsing.convert_bool import boolean

# The task's own timeout is for its first call, and a module must have one.
NO_TIMEOUT = "8760h"


def start_if_asked(binary: Path, arguments: Mapping[str, Any], environment: Mapping[str, Any], result: Mapping[str, Any]) -> None:
    """The process outlives this task. It ends by itself with the playbook, or once there is nothing left for it to renew."""
    held = {key: result[key] for key in ("lock_token", "silence_ids") if result.get(key)}
    if not boolean(arguments.get("keep_renewed") or False, strict=False) or not held or result.get("failed"):
        return

    playbook = multiprocessing.parent_process()
    request = {**arguments, **held, "playbook_pid": playbook.pid if playbook else os.getpid(), "timeout": NO_TIMEOUT}
    child = subprocess.Popen(
        [str(binary), "--renew"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **{str(name): str(value) for name, value in environment.items()}},
        start_new_session=True,
    )
    with contextlib.suppress(BrokenPipeError), cast("IO[bytes]", child.stdin) as pipe:
        pipe.write(json.dumps(request).encode())
