"""Says after Ctrl-C what state was left.

Only Ansible's main process can: a worker has no terminal in recent versions, and is ended at once. The main process imports
this file before it forks the worker for our first task, so the workers leave their notes in memory that they share with it.
"""

from __future__ import annotations

import atexit
import contextlib
import mmap
import multiprocessing
import os
import signal
import sys
import zlib
from collections.abc import Iterator

SLOTS, SLOT_BYTES = 256, 256
READING, CHANGING = b"r", b"c"

_notes = mmap.mmap(-1, SLOTS * SLOT_BYTES)


@contextlib.contextmanager
def working(host: str, module: str, *, changes: bool, more_follows: bool) -> Iterator[None]:
    """Marks a module as under way. The mark outlasts it if more follows."""
    if _read(host)[:1] != CHANGING:
        _write(host, (CHANGING if changes else READING) + module.encode())
    yield
    if not more_follows:
        _write(host, b"")


def progress(host: str, line: str) -> None:
    if _read(host):
        _write(host, _read(host)[:1] + f'"{" ".join(line.split())[:150]}"'.encode(errors="replace"))


def _offset(host: str) -> int:
    return zlib.crc32(host.encode(errors="replace")) % SLOTS * SLOT_BYTES


def _read(host: str) -> bytes:
    return _notes[_offset(host) : _offset(host) + SLOT_BYTES].rstrip(b"\0")


def _write(host: str, note: bytes) -> None:
    _notes[_offset(host) : _offset(host) + SLOT_BYTES] = note[:SLOT_BYTES].ljust(SLOT_BYTES, b"\0")


def _line() -> str:
    notes = [_notes[start : start + SLOT_BYTES].rstrip(b"\0") for start in range(0, len(_notes), SLOT_BYTES)]
    changing = [note[1:].decode(errors="ignore") for note in notes if note.startswith(CHANGING)]
    if changing:
        return (
            f"Interrupted at {changing[0]}. A node finishes what it has begun and may stay cordoned, and the lock expires by itself. "
            "Run the same command again to go on from there."
        )
    return "Interrupted while daytwo.talos was only reading, so nothing is half done. Run the same command again." if any(notes) else ""


def _report(main: int, signals: int) -> None:
    with contextlib.suppress(OSError):
        if os.getpid() == main and _line() and signal.SIGINT in os.read(signals, 1 << 16):
            print(_line(), file=sys.stderr)


def _watch() -> None:
    """Ansible replaces the handler of SIGINT for each play. The wakeup pipe hears of a signal whatever its handler."""
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.set_blocking(writer, False)
    # A program that embeds Ansible may be in another thread, or use the pipe itself.
    with contextlib.suppress(ValueError):
        previous = signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        if previous != -1:
            signal.set_wakeup_fd(previous)
        atexit.register(_report, os.getpid(), reader)


if multiprocessing.parent_process() is None:
    _watch()
