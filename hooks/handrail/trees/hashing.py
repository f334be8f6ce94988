"""Hashing a great many files at once, on every core.

The project's index is never taken at its word: its ids are of what filters made of the files, and a filter that has
since been removed leaves no trace.
"""

import hashlib
import marshal
import os
import stat
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from handrail.trees import git, records
from handrail.trees.records import Record

FILES_PER_PROCESS = 5000
"""Fewer are read in the time that a process takes to start."""
MAX_PROCESSES = 8
_BETWEEN_REPORTS = 100
Limits = tuple[int, int, float]
"""The size of the largest file, the moment before which files have settled, and the deadline."""


def hash_files(
    root: Path, names: Sequence[bytes], limits: Limits, progress: Callable[[int, int], None] | None = None
) -> dict[bytes, Record]:
    """The records of those that are readable regular files, as many as there is time for."""
    lanes = max(min(len(names) // FILES_PER_PROCESS, os.cpu_count() or 1, MAX_PROCESSES), 1)
    share = (len(names) - FILES_PER_PROCESS // 2) // lanes
    with ExitStack() as waiting:
        jobs = (partial(_elsewhere, root, names[n * share : (n + 1) * share], limits) for n in range(lanes - 1))
        others = [waiting.enter_context(git.meanwhile(job)) for job in jobs]
        own = names[(lanes - 1) * share :]
        found = _hash(
            root, own, limits, progress and (lambda done: progress(done * len(names) // len(own), len(names)))
        )
    for results in others:
        found.update(*results)
    return found


def main() -> None:
    root, names, limits = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(marshal.dumps(_hash(Path(root), names, limits, None), 2))


def _elsewhere(root: Path, names: Sequence[bytes], limits: Limits) -> dict[bytes, Record]:
    """In a process, since threads would spend their time waiting for each other. Empty if that fails."""
    from handrail import process

    code = f"import sys; sys.path[:] = {sys.path!a}; from {__name__} import main; main()"
    job, patience = marshal.dumps((str(root), list(names), limits), 2), limits[2] - time.monotonic() + 0.3
    try:
        done = process.run([sys.executable, "-IS", "-c", code], cwd="/", timeout=patience, stdin=job)
    except OSError:
        return {}
    return marshal.loads(done.stdout) if done.status == 0 else {}


def _hash(
    root: Path, names: Sequence[bytes], limits: Limits, report: Callable[[int], None] | None
) -> dict[bytes, Record]:
    max_bytes, settled, deadline = limits
    disk, found = records.Disk(root), {}
    with suppress(git.OutOfTime):
        for done, name in enumerate(names):
            git.check_time(deadline)
            if report and not done % _BETWEEN_REPORTS:
                report(done)
            try:
                status = disk.status(name)
                if status and stat.S_ISREG(status.st_mode) and status.st_size <= max_bytes:
                    found[name] = records.make(status, _blob_id(disk.top + name, status, deadline), settled)
            except (OSError, records.Unreadable):
                continue
    return found


def _blob_id(path: bytes, status: os.stat_result, deadline: float) -> bytes:
    """`records.read` without the layers, which for a small file cost more than the reading."""
    if status.st_size > records.CHUNK:
        return records.read(path, status, records.object_id, deadline)
    descriptor = os.open(path, records.READING)
    try:
        content = os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)
    if len(content) < status.st_size:
        raise records.Unreadable
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).digest()
