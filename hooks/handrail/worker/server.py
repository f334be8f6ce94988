"""A fork of the worker that answers calls one at a time, keeping its database connection and compiled rules."""

import marshal
import os
import select
import signal
import socket
import time
from contextlib import suppress
from functools import partial
from typing import NoReturn

import handrail
from handrail import dispatch, relay
from handrail.config.schema import defaults
from handrail.events import Notification
from handrail.steps import STEPS

MAX_CALLS = 5000
LARGE_REQUEST = 4 << 20
Stamp = tuple[int, int] | None


def preload() -> Stamp:
    """Import what calls need. Returns the stamp of the package that was loaded."""
    stamp = _package_stamp()
    defaults()
    for step in {step for kind, steps in STEPS.items() if kind is not Notification for step in steps}:
        if not step.background:
            with suppress(ImportError, AttributeError):  # the call that needs it reports it
                step.load()
    return stamp


def serve(listener: socket.socket, lifeline: int, stamp: Stamp, idle: int, lifetime: int | None) -> NoReturn:
    """A spare server has a `lifetime`. The resident one ends the worker when it has been idle."""
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        supervisor, born, environ = os.getppid(), time.monotonic(), dict(os.environb)
        greeting = " ".join([str(os.getpid()), *relay.surroundings()]).encode()
        calls = 0
        while calls < MAX_CALLS and not (lifetime and time.monotonic() - born > lifetime):
            ready = select.select([listener.fileno(), lifeline], [], [], lifetime or idle)[0]
            if lifeline in ready or (lifetime and not ready):
                break
            if not (ready and _package_stamp() == stamp):
                os.kill(supervisor, signal.SIGTERM)
                break
            with suppress(BlockingIOError, ConnectionError, TimeoutError, EOFError), listener.accept()[0] as connection:
                request = _receive(connection, greeting)
                # Memory taken for a large call is given back only by exiting.
                calls += MAX_CALLS if len(request) > LARGE_REQUEST else 1
                wanted = _answer(connection, request, environ)
                idle = idle if wanted is None else wanted
            _tidy()
            if not idle:
                os.kill(supervisor, signal.SIGTERM)
    finally:
        os._exit(0)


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
