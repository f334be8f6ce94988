"""The worker's first process: it loads the code, owns the socket, and forks a server whenever a call has to wait."""

import gc
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from handrail.liveness import pid_space

MAX_SERVERS = 32
CHECK_SECONDS = 5
SPARE_SECONDS = 30


def main(socket_path: str, idle: str, lock: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    os.write(int(lock), f"{os.getpid()} {pid_space()}".encode())
    from handrail.worker import server

    stamp = server.preload()
    gc.freeze()  # a collection in a server would copy every page that it shares with us
    path = Path(socket_path)
    listener = _listen(path)
    identity = path.stat().st_ino
    lifeline, held = os.pipe()
    servers: set[int] = set()
    last_fork = time.monotonic()
    try:
        while _inode(path) == identity:
            servers -= {pid for pid in servers if os.waitpid(pid, os.WNOHANG)[0]}
            if not servers and time.monotonic() - last_fork > int(idle):
                break
            if _call_waits(listener) and len(servers) < MAX_SERVERS:
                last_fork = time.monotonic()
                if (pid := os.fork()) == 0:
                    # In a group of its own, a stopped server is hung up on by the kernel when we die.
                    os.setpgid(0, 0)
                    os.close(held)
                    os.close(int(lock))
                    server.serve(listener, lifeline, stamp, int(idle), SPARE_SECONDS if servers else None)
                servers.add(pid)
    finally:
        if _inode(path) == identity:
            path.unlink()
        os._exit(0)


def _listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    os.chdir(path.parent)
    os.umask(0o177)
    listener.bind(path.name)
    os.chdir("/")
    listener.listen(128)
    listener.setblocking(False)
    return listener


def _inode(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def _call_waits(listener: socket.socket) -> bool:
    """Wait for a call, and see whether it is still there once a free server has had time to take it."""
    if not select.select([listener], [], [], CHECK_SECONDS)[0]:
        return False
    time.sleep(0.01)
    return bool(select.select([listener], [], [], 0)[0])
