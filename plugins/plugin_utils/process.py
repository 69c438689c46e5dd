"""Runs a child process that reports live and never outlives Ansible."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import queue
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import IO

# The binary gives a module 45 seconds to clean up after a signal.
GRACE_SECONDS = 50
POLL_SECONDS = 0.2


def supervise(
    argv: Sequence[str],
    *,
    stdin: bytes = b"",
    environment: Mapping[str, str],
    cwd: str | None = None,
    on_stderr: Callable[[str], None],
) -> tuple[int, str]:
    """Run a command to its end, and return its exit code and stdout."""
    lines: queue.Queue[bytes | None] = queue.Queue()
    stdout: list[bytes] = []
    pipe = subprocess.PIPE
    child = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, cwd=cwd)
    try:
        _in_background(_feed, child.stdin, stdin)
        _in_background(_read_lines, child.stderr, lines)
        reader = _in_background(stdout.extend, child.stdout)
        _relay(lines, on_stderr)
        if not _ansible_is_gone():
            reader.join()
            child.wait()
    finally:
        # A task's timeout and Ctrl-C arrive here as exceptions.
        _stop(child)
    if _ansible_is_gone():
        # Nobody reads the result queue any more, and writing to it could block for ever.
        os._exit(1)
    return child.returncode, b"".join(stdout).decode(errors="replace")


def _in_background(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def _feed(stream: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(BrokenPipeError), stream:
        stream.write(data)


def _read_lines(stream: IO[bytes], lines: queue.Queue[bytes | None]) -> None:
    for line in stream:
        lines.put(line)
    lines.put(None)


def _relay(lines: queue.Queue[bytes | None], on_line: Callable[[str], None]) -> None:
    while not _ansible_is_gone():
        try:
            line = lines.get(timeout=POLL_SECONDS)
        except queue.Empty:
            continue
        if line is None:
            return
        on_line(line.decode(errors="replace").rstrip("\r\n"))


def _ansible_is_gone() -> bool:
    """A worker is not told when ansible-playbook is killed: it only gets a new parent."""
    parent = multiprocessing.parent_process()
    return parent is not None and parent.pid != os.getppid()


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
