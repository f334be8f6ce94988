"""All that a hook script imports: hand the call to the worker, or else run it here.

Start-up time is the point, so only built-in modules are used: `posix` for `os`, and `_socket` for `socket`.
"""

import _socket
import marshal
import posix
import sys
import time

TAKE_SECONDS = 0.3
SILENCE_SECONDS = 1.0
MAX_READ = 65 << 20
PULSE, ANSWER, ELSEWHERE = b".", b"=", b"x"


def main(script: str, socket_path: str) -> None:
    """Never returns. Exits 2 only to wake an idle session."""
    started, status = time.monotonic(), 0
    try:
        payload = sys.stdin.buffer.read(MAX_READ)
        call = (script, payload, f"{time.time_ns():x}-{posix.getpid():x}", started, posix.getppid())
        wanted = socket_path and script != "idle" and posix.environ.get(b"HANDRAIL_WORKER") != b"0"
        answer = _ask_worker(socket_path, call) if wanted else ELSEWHERE
        if answer.startswith(ANSWER):
            status, stdout, stderr = marshal.loads(answer[1:])
        else:
            import gc

            if script != "idle":
                gc.disable()  # this process lives for a moment, and collecting would take a tenth of it
            from handrail import dispatch

            status, stdout, stderr, idle = dispatch.answer(*call)
            if idle and answer != ELSEWHERE:
                from handrail.worker_control import start

                start(socket_path, idle)
    except Exception as error:  # noqa: BLE001
        message = f"[handrail] The hook could not run ({type(error).__name__}). Run the installer again."
        stdout, stderr = f'{{"systemMessage": "{message}"}}\n'.encode(), b""
    for stream, data in ((sys.stdout, stdout), (sys.stderr, stderr)):
        if data:
            stream.buffer.write(data)
            stream.flush()
    posix._exit(status)  # tearing the interpreter down would take longer than the call did


def surroundings() -> list[str]:
    """What tells one container or sandbox from another. A worker serves only its own."""
    try:
        return [posix.readlink(f"/proc/self/ns/{kind}") for kind in ("pid", "mnt", "net", "user")]
    except OSError:
        return []


def _ask_worker(socket_path: str, call: tuple[str, bytes, str, float, int]) -> bytes:
    """ANSWER and the answer, ELSEWHERE, or nothing if no worker saw the call through."""
    connection, server = _socket.socket(_socket.AF_UNIX), 0
    try:
        cwd = posix.getcwd()
    except OSError:
        cwd = "/"
    try:
        # A socket's path is limited to about 100 bytes, but its name in the current folder is short.
        folder, _, name = socket_path.rpartition("/")
        posix.chdir(folder)
        connection.settimeout(TAKE_SECONDS)
        try:
            connection.connect(name)
        finally:
            posix.chdir(cwd)
        # The call is sent only once it is taken, so a worker that wakes up late finds nothing to run.
        pid, *place = connection.recv(4096).decode().split()
        if place != surroundings():
            return ELSEWHERE
        server = int(pid)
        connection.settimeout(SILENCE_SECONDS)
        umask = posix.umask(0o77)
        posix.umask(umask)
        connection.sendall(marshal.dumps((posix.environ, cwd, umask, call)))
        connection.shutdown(_socket.SHUT_WR)
        answer = b"".join(iter(lambda: connection.recv(1 << 16), b"")).lstrip(PULSE)
    except TimeoutError:
        if server:  # it may hold a lock, and must not finish a call that is about to be run again
            _kill(server)
        return b""
    except (OSError, ValueError):
        return b""
    finally:
        connection.close()
    return answer[:-1] if answer.endswith(ANSWER) else b""


def _kill(pid: int) -> None:
    try:  # noqa: SIM105
        posix.kill(pid, 9)
    except OSError:
        pass
