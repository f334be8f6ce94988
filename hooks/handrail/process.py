"""Bounded subprocesses, and detached ones."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

_PIPE_CHUNK = 1 << 16
# The watcher's input closes when we die, however we die; it then kills the group that it shares with the program.
_LIFELINE = 'exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


class Finished(NamedTuple):
    status: int | None
    """None if it was stopped for its time or its output."""
    stdout: bytes
    stderr: bytes


def run(
    argv: Sequence[str],
    *,
    cwd: str | Path,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    max_output: int = 1 << 30,
    untrusted: bool = False,
) -> Finished:
    """Run a program, and end its process group afterwards. Raises OSError if it cannot be started.

    An `untrusted` program gets no input, dies if we do, and is followed into any session that it starts.
    """
    tag = f"{os.getpid()}-{time.time_ns()}"
    if untrusted:
        argv, env = ["/bin/sh", "-c", _LIFELINE, "sh", *argv], {**(env or os.environ), "HANDRAIL_TREE": tag}
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0) as child:
        try:
            return _exchange(child, None if untrusted else stdin, time.monotonic() + timeout, max_output)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            if untrusted:
                _kill_tagged(tag)


def _exchange(child: subprocess.Popen[bytes], stdin: bytes | None, deadline: float, max_output: int) -> Finished:
    assert child.stdin and child.stdout and child.stderr
    out, err, unsent = bytearray(), bytearray(), memoryview(stdin or b"")
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, out)
        selector.register(child.stderr, selectors.EVENT_READ, err)
        if stdin is not None:
            os.set_blocking(child.stdin.fileno(), False)
            selector.register(child.stdin, selectors.EVENT_WRITE)
        while selector.get_map():
            if (left := deadline - time.monotonic()) <= 0 or len(out) + len(err) > max_output:
                return Finished(None, bytes(out[:max_output]), bytes(err[:max_output]))
            exited = child.poll() is not None
            if not (ready := selector.select(0 if exited else min(left, 0.1))) and exited:
                break  # only something that it left behind holds the pipes
            for key, _ in ready:
                if key.data is None:
                    unsent = _feed(key.fd, unsent)
                    if not unsent:
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif chunk := os.read(key.fd, _PIPE_CHUNK):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
    with suppress(subprocess.TimeoutExpired):
        child.wait(max(deadline - time.monotonic(), 0.01))
    return Finished(child.returncode, bytes(out), bytes(err))


def _feed(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent[:_PIPE_CHUNK]) :]
    except BrokenPipeError:
        return unsent[:0]


def _kill_tagged(tag: str) -> None:
    import psutil

    for candidate in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if candidate.environ().get("HANDRAIL_TREE") == tag:
                candidate.kill()


def detach(
    module: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, keep: Sequence[int] = ()
) -> None:
    """Run one of our modules' `main(*args)` in a process that outlives this one. `stdin` is at most 16 KB."""
    code = f"import sys; sys.path[:] = {sys.path!a}; from {module} import main; main(*sys.argv[1:])"
    read, write = os.pipe()
    with ExitStack() as pipe:
        pipe.callback(os.close, read)
        with open(write, "wb") as feed:
            feed.write(stdin)
        argv, null = [sys.executable, "-IS", "-c", code, *args], subprocess.DEVNULL
        subprocess.Popen(
            argv, cwd="/", env=env, stdin=read, stdout=null, stderr=null, pass_fds=keep, start_new_session=True
        )
