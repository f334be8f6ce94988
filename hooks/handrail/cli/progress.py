"""A line on the terminal that shows how a long job is going."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

INTERVAL = 0.5


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to tell how many files are done, and of how many. A quick job shows nothing."""
    finished, started, counted = threading.Event(), time.monotonic(), ""

    def report(done: int, total: int) -> None:
        nonlocal counted
        counted = f" {done:,} of {total:,} files" if done < total else ""

    def show() -> None:
        while sys.stderr.isatty() and not finished.wait(INTERVAL):
            click.echo(f"\r{doing}{counted} ({time.monotonic() - started:.0f} s)\x1b[K", nl=False, err=True)
        if sys.stderr.isatty() and time.monotonic() - started >= INTERVAL:
            click.echo("\r\x1b[K", nl=False, err=True)

    thread = threading.Thread(target=show)
    thread.start()
    try:
        yield report
    finally:
        finished.set()
        thread.join()
