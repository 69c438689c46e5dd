"""Finds the user's files as Ansible does, also for a task that is in one of our roles."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleActionFail

from ansible_collections.daytwo.talos.plugins.plugin_utils.binary import COLLECTION


def find(action: Any, task_vars: Mapping[str, Any], path: str, subfolder: str) -> str:
    """The absolute path of a file, which may be in a subfolder such as tasks/ of a role, the playbook's folder or the current one."""
    candidates = places(search_path(action, task_vars), path, [subfolder])
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    raise AnsibleActionFail("\n  ".join([f"{path} does not exist. Looked for:", *candidates]))


def places(folders: list[str], path: str, subfolders: list[str]) -> list[str]:
    """Where a file may be, in order. The current folder comes first, as it does for any program."""
    path = os.path.expanduser(path)
    below = (os.path.join(folder, subfolder, path) for folder in folders for subfolder in (*subfolders, ""))
    return list(dict.fromkeys([os.path.join(os.getcwd(), path), *below]))


def search_path(action: Any, task_vars: Mapping[str, Any]) -> list[str]:
    """The user's roles and task files that led to the task, innermost first, then the playbooks' folders."""
    folders = [*task_vars.get("ansible_search_path", ()), *_enclosing_folders(action._task), action._loader.get_basedir()]
    # A playbook of ours that the user's imports makes Ansible forget the user's folder.
    playbooks = [name for name in context.CLIARGS.get("args") or () if os.path.isfile(name)]
    ordered = [*(folder for folder in folders if not _is_ours(folder)), *map(os.path.dirname, playbooks), os.getcwd()]
    return list(dict.fromkeys(os.path.abspath(str(folder)) for folder in ordered))


def in_our_role(task: Any) -> bool:
    """Whether a role of this collection led to the task, as it does to a hook's."""
    return any(_is_ours(step._role._role_path) for step in _ancestry(task) if getattr(step, "_role", None))


def _enclosing_folders(task: Any) -> Iterator[str]:
    for step in _ancestry(task):
        if getattr(step, "_role", None):
            yield step._role._role_path
        if step.get_path():
            yield os.path.dirname(step.get_path())


def _ancestry(task: Any) -> Iterator[Any]:
    while task is not None:
        yield task
        task = getattr(task, "_parent", None)


def _is_ours(folder: str) -> bool:
    return any(Path(folder).resolve().is_relative_to(COLLECTION / part) for part in ("roles", "playbooks"))
