"""An id of a work tree's exact content, for which no content is kept."""

import hashlib
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from handrail.trees import git, records
from handrail.trees.cache import key_of
from handrail.trees.records import Changes, Record
from handrail.trees.scan import Scan

MAX_READ = 100 << 20
"""A larger file counts by its size and times."""


class _Sum:
    """Adds files up with exclusive or, so that one can be taken out again without reading the rest."""

    def digest(self, size: int, chunks: Iterable[bytes]) -> bytes:
        return records.object_id(size, chunks)

    def can_borrow(self, root: Path) -> bool:
        return True

    def lacking(self, root: Path, hashed: Mapping[bytes, Record], deadline: float) -> list[bytes]:
        return []

    def advance(self, summary: int | None, before: Mapping[bytes, Record], changes: Changes, deadline: float) -> int:
        total = summary or 0
        for name, record in changes.items():
            total ^= _term(name, before.get(name)) ^ _term(name, record)
        return total


def content_id(root: Path, state: Path, timeout: float, tidy: bool = False) -> str | None:
    """The same for the same files, staged, committed or neither. None if they could not be read in time."""
    deadline, digest = time.monotonic() + timeout, hashlib.sha256()
    try:
        parts = list(Scan(root, state, cache_folder(root, state), _Sum(), MAX_READ, deadline, tidy=tidy).parts())
    except (OSError, git.GitError):
        return None
    for part in parts:
        if part.summary:
            digest.update(b"%s\0%x\0" % (part.prefix, part.summary))
        for name in sorted(part.left_out):
            with suppress(OSError):
                digest.update(part.prefix + name + records.stamp(os.lstat(root / os.fsdecode(part.prefix + name))))
    return digest.hexdigest()[:40] if all(part.complete for part in parts) else None


def cache_folder(root: Path, state: Path) -> Path:
    return state / "trees" / key_of(root)


def _term(name: bytes, record: Record | None) -> int:
    if record is None:
        return 0
    mode = records.git_mode(records.access(record)[0])
    return int.from_bytes(hashlib.sha256(b"%o%s%s" % (mode, records.oid(record), name)).digest())
