"""Tells the binary where a task's input files are, and gives it the text of those that only Ansible can read."""

from __future__ import annotations

import ast
import base64
import codecs
import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible import template
from ansible.errors import AnsibleError

from ansible_collections.daytwo.talos.plugins.plugin_utils import files, protocol

# Vault makes a file four times as large. The binary applies its own limits to the text.
LARGEST_FILE = 64 << 20
DEFAULT_PATHS = ("~/.talos/config", "~/.kube/config")
PATH_VARIABLES = ("TALOSCONFIG", "KUBECONFIG", "K8S_AUTH_KUBECONFIG", "K8S_AUTH_SSL_CA_CERT", "K8S_AUTH_CERT_FILE", "K8S_AUTH_KEY_FILE")

# Takes a template's path and text.
Render = Callable[[str, str], str]


class Unusable(Exception):
    """A file was found and cannot be used. The text continues a sentence that begins with its path."""


class Inputs:
    """Collects the value of _daytwo_files. A problem is only noted, since the binary may not need that file."""

    def __init__(self, loader: Any, folders: list[str], *, in_background: bool = False) -> None:
        self.found: dict[str, dict[str, Any]] = {}
        self._loader, self._folders, self._in_background = loader, folders, in_background

    def add_options(self, shape: Any, options: Any, render: Render | None = None) -> None:
        """Add the files that options name. The shape is a stub's FILES."""
        for kind, path in named_files(shape, options):
            self.add(path, self._folders, kind, render)

    def add_remote(self, shape: Any, options: Any, machine: str) -> None:
        """Explain files that a bastion lacks. Copying them would put their text on its disk."""
        for _kind, path in named_files(shape, options):
            self.found[path] = {"searched": [f"{path} on {machine}. A delegated task reads that machine's files, and nothing is copied or decrypted for it"]}

    def add_environment(self, environment: Mapping[str, Any]) -> None:
        """Add the files that the binary falls back on. They are not searched for, as no other program would."""
        for paths in (*DEFAULT_PATHS, *(str(environment.get(name, "")) for name in PATH_VARIABLES)):
            for _kind, path in named_files("credentials", paths):
                self.add(path, [], "credentials")

    def add(self, path: str, folders: list[str], kind: str, render: Render | None = None) -> None:
        if path not in self.found:
            self.found[path] = self.describe(path, folders, kind, render)

    def describe(self, path: str, folders: list[str], kind: str, render: Render | None) -> dict[str, Any]:
        subfolders = ["templates", "files"] if is_template(kind, path) else ["tasks" if kind == "tasks" else "files"]
        places = files.places(folders, path, subfolders)
        found = next((place for place in places if os.path.exists(place) and os.path.isdir(place) == (kind == "folder")), None)
        if found is None:
            return {"searched": places if len(places) > 1 else []}

        try:
            # Ansible itself reads a task file.
            return {"path": found, **({} if kind == "tasks" else self._content(found, kind, render if is_template(kind, path) else None))}
        except Unusable as problem:
            return {"path": found, "problem": str(problem)}

    def _content(self, path: str, kind: str, render: Render | None) -> dict[str, Any]:
        # A pipe can be read only once, so that is left to the binary.
        vaulted = os.path.isfile(path) and _decode(_read(path, 128), "ignore").lstrip().startswith("$ANSIBLE_VAULT;")
        if not vaulted and not render:
            return {}

        what = "is encrypted with Ansible Vault" if vaulted else "is a template"
        if kind == "binary":
            raise Unusable(f"{what}, and too large to hold in memory. Decrypt it first, with ansible-vault decrypt --output")
        if self._in_background:
            raise Unusable(f"{what}, and under async Ansible would write its text to disk. Run the task without async")
        if os.path.getsize(path) > LARGEST_FILE:
            raise Unusable(f"is larger than the limit of {LARGEST_FILE >> 20} MiB")

        content = _read(path, LARGEST_FILE)
        if vaulted:
            content = self._decrypt(content)
        if render:
            content = _render(render, path, content, vaulted=vaulted)
        return {"content": base64.b64encode(content).decode(), "vaulted": vaulted}

    def _decrypt(self, content: bytes) -> bytes:
        try:
            return bytes(self._loader._vault.decrypt(_decode(content, "ignore").strip().encode()))
        except AnsibleError:
            raise Unusable("is encrypted with Ansible Vault, and no password opens it. Give it with --ask-vault-pass or --vault-password-file") from None


def is_template(kind: str, path: str) -> bool:
    return kind == "config" and path.endswith(".j2")


def parsed(shape: Any, value: Any) -> Any:
    """A list or a dictionary that is spelled as text, as -e leaves it. Any other value is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(value.strip())
    elif isinstance(value, str) and isinstance(shape, Mapping):
        return dict(re.findall(r"([^\s,=]+)=([^\s,]+)", value))
    return value


def named_files(shape: Any, value: Any) -> Iterator[tuple[str, str]]:
    """The kind and path of each file in an option's value."""
    value = parsed(shape, value)
    if isinstance(value, list):
        for item in value:
            yield from named_files(shape, item)
    elif isinstance(value, Mapping) and isinstance(shape, Mapping):
        for key, item in value.items():
            if key in shape or "*" in shape:
                yield from named_files(shape.get(key) or shape["*"], item)
    elif isinstance(value, str) and isinstance(shape, str) and not re.search(r"[\n\0]|: ", value.strip()):
        path = value.strip().strip("'\"")
        spellings = {"config": [path.removeprefix("@")], "credentials": path.split(os.pathsep)}.get(shape, [])
        yield from ((shape, spelling) for spelling in dict.fromkeys([*spellings, path]) if spelling)


def renderer(templar: Any, variables: Mapping[str, Any], folders: list[str]) -> Render:
    """Renders as ansible.builtin.template does."""

    def render(path: str, source: str) -> str:
        search = [os.path.dirname(path), *(os.path.join(folder, below) for folder in folders for below in ("templates", ""))]
        own = templar.copy_with_new_env(searchpath=search, available_variables={"ansible_managed": "Ansible managed", **variables})
        # Since 2.19 a template must be trusted, and its result is no longer parsed.
        if hasattr(template, "trust_as_template"):
            result = own.template(template.trust_as_template(source), escape_backslashes=False)
        else:
            result = own.template(source, escape_backslashes=False, convert_data=False)
        return str(result or "") if result is None or isinstance(result, str) else json.dumps(protocol.plain(result))

    return render


def _render(render: Render, path: str, content: bytes, *, vaulted: bool) -> bytes:
    try:
        return render(path, _decode(content, "strict")).encode()
    except UnicodeError:
        raise Unusable("is not UTF-8 text") from None
    except AnsibleError as error:
        # Ansible's words can go on to quote the template.
        undefined = re.search(r"'\w+' is undefined", str(error))
        cause = "look for a mistake in it with ansible-vault view" if vaulted else re.split(r"\. String: |\n", str(error))[0]
        raise Unusable(f"cannot be rendered: {undefined[0] if undefined else cause}") from None


def _read(path: str, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError as error:
        raise Unusable(f"cannot be read: {error.strerror}") from None


def _decode(data: bytes, errors: str) -> str:
    return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig", errors)
