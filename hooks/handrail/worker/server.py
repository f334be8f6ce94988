"""A fork of the worker that answers calls one at a time, keeping its database connection and compiled rules."""

import marshal
import os
import select
import signal
import socket
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

import handrail
from handrail import dispatch, relay
from handrail.config.schema import defaults
from handrail.events import Notification
from handrail.steps import STEPS

MAX_CALLS = 5000
LARGE_REQUEST = 4 << 20
YIELD_SECONDS = 2
LOADED_LATE = ("shell.walk", "gate.judge", "gate.approval", "targets", "liveness", "process", "overview")
"""What common steps import only once they need it."""
Stamp = tuple[int, int] | None


def preload() -> Stamp:
    """Import what calls need. Returns the stamp of the package that was loaded."""
    stamp = _package_stamp()
    defaults()
    for step in {step for kind, steps in STEPS.items() if kind is not Notification for step in steps}:
        if not step.background:
            step.load()
    for module in LOADED_LATE:
        import_module(f"handrail.{module}")
    return stamp


def serve(listener: socket.socket, lifeline: int, stamp: Stamp, idle: int, lifetime: int | None) -> NoReturn:
    """A spare server has a `lifetime`. The resident one ends the worker when it is no longer wanted."""
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        supervisor = os.getppid()
        if _serve(listener, lifeline, stamp, idle, lifetime) and os.getppid() == supervisor != 1:
            os.kill(supervisor, signal.SIGTERM)
    finally:
        os._exit(0)


def _serve(listener: socket.socket, lifeline: int, stamp: Stamp, idle: int, lifetime: int | None) -> bool:
    """True if the whole worker should end."""
    greeting, environ = " ".join([str(os.getpid()), *relay.surroundings()]).encode(), dict(os.environb)
    born = served = time.monotonic()
    for _ in range(MAX_CALLS):
        ready = select.select([listener.fileno(), lifeline], [], [], lifetime or idle)[0]
        if lifeline in ready or (lifetime and time.monotonic() - born >= lifetime):
            return False
        if not ready or _package_stamp() != stamp:
            return True
        with suppress(BlockingIOError, ConnectionError, TimeoutError, EOFError), listener.accept()[0] as connection:
            request = _receive(connection, greeting)
            if not request and not lifetime and time.monotonic() - served > YIELD_SECONDS:
                return True  # the calls now come from another sandbox, which can start a worker in this one's place
            wanted = _answer(connection, request, environ)
            idle, served = idle if wanted is None else wanted, time.monotonic()
            if not idle or len(request) > LARGE_REQUEST:  # only exiting gives a large call's memory back
                return not idle
        _tidy()
    return False


def _receive(connection: socket.socket, greeting: bytes) -> bytes:
    connection.settimeout(relay.SILENCE_SECONDS)
    connection.sendall(greeting)
    return b"".join(iter(partial(connection.recv, 1 << 16), b""))


def _answer(connection: socket.socket, request: bytes, environ: dict[bytes, bytes]) -> int | None:
    wanted, cwd, umask, call = marshal.loads(request)
    if wanted != environ:
        for name in environ.keys() - wanted.keys():
            del os.environb[name]
        os.environb.update({name: value for name, value in wanted.items() - environ.items() if name})
        environ.clear()
        environ.update(os.environb)
        time.tzset()
    os.chdir(cwd)
    os.umask(umask)
    script, payload, call_id, started, parent_pid = call
    answer = dispatch.answer(script, payload, call_id, started, parent_pid, partial(_pulse, connection))
    connection.sendall(relay.ANSWER + marshal.dumps(answer[:3]) + relay.ANSWER)
    return answer.worker_idle


def _pulse(connection: socket.socket) -> None:
    try:
        connection.send(relay.PULSE)
    except OSError:
        raise SystemExit from None  # the hook is gone: unwind, which ends whatever its steps started


def _tidy() -> None:
    os.chdir("/")
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _package_stamp() -> Stamp:
    with suppress(OSError):
        status = os.stat(handrail.__file__)
        return status.st_ino, status.st_mtime_ns
    return None
