"""Run a check for `handrail verify`: its output and status pass through untouched."""

import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from handrail.clients.outcomes import Output

QUIET_SECONDS = 0.2


def run(argv: Sequence[str], output: Output) -> int:
    """Its status as a shell reports it. Raises OSError if it cannot be started."""
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child, _signals_to(child):
        assert child.stdout and child.stderr
        with selectors.DefaultSelector() as selector:
            selector.register(child.stdout, selectors.EVENT_READ, sys.stdout.buffer)
            selector.register(child.stderr, selectors.EVENT_READ, sys.stderr.buffer)
            while selector.get_map():
                over = child.poll() is not None
                ready = selector.select(QUIET_SECONDS)
                if over and not ready:
                    break  # only something that it left behind holds the pipes
                for key, _ in ready:
                    if not (chunk := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fileobj)
                    output.add(chunk)
                    try:
                        key.data.write(chunk)
                        key.data.flush()
                    except BrokenPipeError:  # as with `| head`: the check still runs to its end
                        with open(os.devnull, "wb") as nowhere:
                            os.dup2(nowhere.fileno(), key.data.fileno())
        status = child.wait()
    return status if status >= 0 else 128 - status


@contextmanager
def _signals_to(child: subprocess.Popen[bytes]) -> Iterator[None]:
    def forward(number: int, _: object) -> None:
        # A terminal has already sent Ctrl-C to the check, and a second one would cut its clean-up short.
        if number != signal.SIGINT or not os.isatty(0):
            with suppress(ProcessLookupError):
                child.send_signal(number)

    previous = {number: signal.signal(number, forward) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
