"""Blob ids taken from the project's own index, for files that then need not be read."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from handrail.trees import git, records

Sizes = Callable[[Path, Sequence[bytes], float], list[int]]
"""Given a work tree, blob ids and a deadline: the size of each blob that can be relied on, and -1 for the rest."""

# A filter or an encoding can change a file's bytes and keep its size. Every other conversion changes the size.
_UNCONVERTED = ":(attr:!filter !working-tree-encoding !ident)"
_ENTRY = re.compile(
    rb"100\d{3} ([0-9a-f]{40}) 0\t([^\0]+)\0  ctime: (\d+:\d+\n  mtime: \d+:\d+)\n.*\n.*\n  size: (\d+)\t.*\n"
)


def known_ids(root: Path, wanted: Mapping[bytes, os.stat_result], sizes: Sizes, deadline: float) -> dict[bytes, bytes]:
    """Only for files that are untouched since git read them, and whose blobs are their exact bytes."""
    try:
        written = (git.private_dir(root) / "index").stat().st_mtime_ns
        args = "ls-files", "-z", "--stage", "--debug", "--", _UNCONVERTED
        index = git.run(root / ".git", *args, work_tree=root, deadline=deadline, user_config=True).stdout
        found = {}
        for oid, name, times, size in _ENTRY.findall(index):
            status = wanted.get(name)
            if status and status.st_ctime_ns < written and (times, int(size)) == (_times(status), status.st_size):
                found[name] = bytes.fromhex(oid.decode())
        git.check_time(deadline)
        held = sizes(root, list(found.values()), deadline) if found else []
    except (OSError, git.GitError, git.OutOfTime):
        return {}
    return {name: oid for (name, oid), size in zip(found.items(), held, strict=True) if size == wanted[name].st_size}


def confirmed(
    disk: records.Disk, wanted: Mapping[bytes, os.stat_result], ids: Mapping[bytes, bytes], deadline: float
) -> Iterator[tuple[bytes, bytes]]:
    """The ids that reading bears out. Only this finds the work of a filter that is no longer configured."""
    for name, oid in ids.items():
        with suppress(records.Unreadable):
            if records.read(disk.top + name, wanted[name], records.object_id, deadline) == oid:
                yield name, oid


def _times(status: os.stat_result) -> bytes:
    return b"%d:%d\n  mtime: %d:%d" % (*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
