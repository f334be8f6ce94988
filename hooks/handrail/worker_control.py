"""Starting, finding and stopping the worker. Its lock file is held for as long as it lives, and holds its pid."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from handrail import files, process


def lock_of(socket_path: str | Path) -> Path:
    return Path(socket_path).with_suffix(".lock")


def start(socket_path: str, idle: int) -> None:
    """Start a worker unless there is one. It inherits the lock, so of many callers at once only one starts it."""
    with suppress(OSError), files.locked(lock_of(socket_path), wait=False) as lock:
        os.truncate(lock, 0)
        env = {name: value for name, value in os.environ.items() if name in ("HOME", "LANG", "LC_ALL", "LC_CTYPE")}
        process.detach("handrail.worker.supervisor", socket_path, str(idle), str(lock), env=env, keep=[lock])


def running(state: Path) -> list[int]:
    """The pid of each installation's worker."""
    return [pid for lock in (state / "worker").glob("*.lock") if (pid := _holder(lock))]


def stop(state: Path) -> None:
    """Ask each worker to exit, and wait until it has stopped taking calls. Calls in progress are finished."""
    pids = running(state)
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
            os.kill(pid, signal.SIGCONT)
    give_up = time.monotonic() + 2
    while set(pids) & set(running(state)) and time.monotonic() < give_up:
        time.sleep(0.005)


def _holder(lock: Path) -> int | None:
    from handrail.liveness import pid_space

    for _ in range(200):  # a worker that is just starting has yet to write its pid
        try:
            with files.locked(lock, wait=False):
                return None
        except BlockingIOError:
            pid, _, space = lock.read_text().partition(" ")
            if pid:
                # In another pid namespace, that number is some other process's.
                return int(pid) if space == pid_space() else None
            time.sleep(0.01)
        except OSError:
            return None
    return None
