"""Whether a client's process still lives: by pid and start time, since pids are reused."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

import psutil

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh")


class Identity(NamedTuple):
    pid: int
    started: float
    space: str
    """The pid namespace in which that pid has its meaning."""


def identify(pid: int) -> Identity | None:
    """This process or, if it is a shell, its first ancestor that is not."""
    with suppress(psutil.Error):
        found: psutil.Process | None = psutil.Process(pid)
        while found and found.name() in _SHELLS:
            found = found.parent()
        return Identity(found.pid, _started(found), pid_space()) if found else None
    return None


def is_alive(pid: int, started: float, space: str) -> bool | None:
    """None for a process that cannot be seen from this container or sandbox."""
    if space != pid_space():
        return None
    try:
        found = psutil.Process(pid)
        return abs(_started(found) - started) < 1.5 and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _started(process: psutil.Process) -> float:
    # Linux derives a start time from the boot time, which moves whenever the clock is set.
    booted = psutil.boot_time() if sys.platform == "linux" else 0
    return process.create_time() - booted


def pid_space() -> str:
    with suppress(OSError):
        return os.readlink("/proc/self/ns/pid")
    return ""
