"""Finds the daytwo-talos binary, and builds it if the collection came without one."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ansible.errors import AnsibleError

from ansible_collections.daytwo.talos.plugins.plugin_utils.process import supervise

COLLECTION = Path(__file__).resolve().parents[2]
SOURCE = COLLECTION / "go"
PLATFORMS = ("linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64")
# The Makefile's flags, so that both share Go's cache.
BUILD = ("build", "-mod=readonly", "-trimpath", "-buildvcs=false", "-ldflags=-s -w")


class NoBinary(AnsibleError):
    """There is no binary to run. The message says how to get one."""


def collection_version() -> str:
    manifest = COLLECTION / "MANIFEST.json"
    if manifest.exists():
        return str(json.loads(manifest.read_bytes())["collection_info"]["version"])
    return str(re.findall(r"^version: *(\S+)", (COLLECTION / "galaxy.yml").read_text(), re.MULTILINE)[0])


def platform_of(system: str, machine: str) -> str:
    """Go's name for what `uname -sm` printed."""
    platform = f"{system.lower()}-{ {'x86_64': 'amd64', 'aarch64': 'arm64'}.get(machine, machine) }"
    if platform not in PLATFORMS:
        raise NoBinary(f"daytwo.talos does not run on {system} {machine}. It runs on {', '.join(PLATFORMS)}.")
    return platform


def own_platform() -> str:
    uname = os.uname()
    return platform_of(uname.sysname, uname.machine)


def find(platform: str, say: Callable[[str], None], explicit: str | None = None) -> Path:
    """Return the binary for a platform. Whichever is found, it refuses to serve another version of the collection."""
    name = f"daytwo-talos-{platform}"
    native = platform == own_platform()

    explicit = explicit or os.environ.get("DAYTWO_TALOS_BINARY")
    if explicit and native:
        return _executable(Path(explicit).expanduser().absolute())

    shipped = COLLECTION / "plugins" / "bin" / name
    if shipped.exists():
        return _executable(shipped)

    on_path = shutil.which(name) or (native and shutil.which("daytwo-talos"))
    if on_path:
        return Path(on_path).absolute()

    return _built(platform, say)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other forks and other runs out. Any existing file or folder will do, read-only too."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _executable(path: Path) -> Path:
    if not path.is_file():
        raise NoBinary(f"The daytwo-talos binary {path} does not exist. Correct or unset daytwo_talos_binary and DAYTWO_TALOS_BINARY.")
    if not os.access(path, os.X_OK):
        raise NoBinary(f"The daytwo-talos binary {path} cannot be executed. Run chmod +x on it, and check that its volume is not noexec.")
    return path


def _built(platform: str, say: Callable[[str], None]) -> Path:
    cache = _cache()
    binary = cache / f"daytwo-talos-{platform}-{_source_digest()}"
    if not binary.exists():
        with locked(cache):
            if not binary.exists():
                _build(binary, platform, say)
    return binary


def _build(binary: Path, platform: str, say: Callable[[str], None]) -> None:
    go = shutil.which("go")
    if not go:
        raise NoBinary(
            f"This copy of daytwo.talos has no binary for {platform}, and Go is not on PATH to build one. "
            f"Install the tarball daytwo-talos-{collection_version()}-{platform}.tar.gz, which has it; "
            "or install Go 1.26.6 or later and run again; or name a binary in DAYTWO_TALOS_BINARY."
        )

    say(f"Building the daytwo-talos binary for {platform} in {binary.parent}. This happens once, and can take a few minutes.")
    unfinished = binary.with_name(f"unfinished-{os.getpid()}")
    output: list[str] = []
    try:
        argv = [go, *BUILD, "-o", str(unfinished), "./cmd/daytwo-talos"]
        code = supervise(argv, environment=_go_environment(platform, binary.parent), cwd=str(SOURCE), on_stderr=output.append)[0]
        if code != 0:
            raise NoBinary("\n".join([f"Go could not build the daytwo-talos binary. The tarball for {platform} needs no build.", *output[-20:]]))
        unfinished.replace(binary)
    finally:
        unfinished.unlink(missing_ok=True)


def _go_environment(platform: str, cache: Path) -> dict[str, str]:
    system, architecture = platform.split("-")
    environment = dict(os.environ, GOOS=system, GOARCH=architecture, CGO_ENABLED="0", GOWORK="off")
    if not os.access(os.environ.get("HOME", ""), os.W_OK):
        environment.setdefault("GOCACHE", str(cache / "go-build"))
        environment.setdefault("GOPATH", str(cache / "go"))
    return environment


def _source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(SOURCE.rglob("*")):
        if path.is_file():
            digest.update(os.fsencode(path.relative_to(SOURCE)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def _cache() -> Path:
    """The first usable folder, since a container may have no home."""
    chosen = os.environ.get("DAYTWO_TALOS_CACHE")
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "daytwo-talos")
    last_resort = os.path.join(tempfile.gettempdir(), f"daytwo-talos-{os.getuid()}")
    candidates = [os.path.abspath(os.path.expanduser(chosen))] if chosen else list(filter(os.path.isabs, (usual, last_resort)))

    for candidate in map(Path, candidates):
        with contextlib.suppress(OSError):
            candidate.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Whoever owns the folder chooses the program that is handed the cluster's credentials.
            if {candidate.lstat().st_uid, candidate.stat().st_uid} == {os.getuid()} and os.access(candidate, os.W_OK):
                return candidate
    raise NoBinary(f"There is nowhere to build the daytwo-talos binary: tried {', '.join(candidates)}. Set DAYTWO_TALOS_CACHE to a folder that you own.")
