"""The files that a call is about to change and that a snapshot does not hold."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from handrail.context import Context
from handrail.errors import StoreError
from handrail.snapshots import tree
from handrail.snapshots.vault import Snapshot, Vault
from handrail.trees import git, records

MAX_FOLDER_FILES = 2000
TOO_MANY = "an ignored folder too large to save"
_NOT_WORK = (
    b".git",
    b"node_modules",
    b"__pycache__",
    b".venv",
    b".tox",
    b".mypy_cache",
    b".pytest_cache",
    b".ruff_cache",
)


@dataclass
class Threatened:
    missing: list[bytes] = field(default_factory=list)
    """Files that the snapshot lacks: they are ignored, newer than it, or it was cut short."""
    outdated: list[bytes] = field(default_factory=list)
    """Named files that it holds as extras, and that have changed since."""
    oversized: list[bytes] = field(default_factory=list)
    """Folders that it lacks, with too much in them to save."""


def find(snapshot: Snapshot, targets: Mapping[bytes, bool], context: Context, deadline: float) -> Threatened:
    """`targets` says of each path whether a folder there is hit whole."""
    objects = Vault.of(Path(snapshot.project), context.state).objects
    disk, held, found = records.Disk(Path(snapshot.project)), tree.Reader(objects, snapshot.tree), Threatened()
    limit = context.config["snapshots.max_file_mb"] * (1 << 20)
    for path, recursive in sorted(targets.items(), key=lambda target: target[1]):
        with suppress(OSError, records.Unreadable, git.OutOfTime):
            status = disk.status(path)
            if status and stat.S_ISDIR(status.st_mode):
                if recursive:
                    _look_into(path, disk.top, held, found, limit, deadline)
                continue
            entry = held.file(path)
            if not (status and records.is_file(status)) or (entry and os.fsdecode(path) not in snapshot.extras):
                continue
            if snapshot.kind == "checkpoint" and _is_own_work(path, status, snapshot, context):
                continue
            if not entry:
                found.missing.append(path)
            elif entry.oid != records.read(disk.top + path, status, records.object_id, deadline):
                found.outdated.append(path)
    return found


def _is_own_work(path: bytes, status: os.stat_result, snapshot: Snapshot, context: Context) -> bool:
    """The file is as the session last left it."""
    with suppress(StoreError, UnicodeError):
        row = context.store.one(
            """SELECT time FROM events WHERE kind = 'file_changed' AND session_id = ?
               AND json_extract(data, '$.path') = ? AND json_extract(data, '$.worktree') = ?
               ORDER BY id DESC LIMIT 1""",
            [context.session_id, os.fsdecode(path), snapshot.project],
        )
        return row is not None and row["time"] >= status.st_ctime
    return False


def _look_into(folder: bytes, top: bytes, held: tree.Reader, found: Threatened, limit: int, deadline: float) -> None:
    if os.path.basename(folder) in _NOT_WORK:
        return
    if not held.get(folder):
        # Half of a folder of build output or data would be worse to restore than none of it.
        paths, size = [], 0
        for path in _files(folder, top, deadline):
            paths.append(path)
            if (size := size + os.lstat(top + path).st_size) > limit or len(paths) > MAX_FOLDER_FILES:
                found.oversized.append(folder)
                return
        found.missing += paths
        return
    for path, is_folder in _entries(folder, top, deadline):
        if is_folder:
            _look_into(path, top, held, found, limit, deadline)
        elif not held.get(path):
            found.missing.append(path)


def _files(folder: bytes, top: bytes, deadline: float) -> Iterator[bytes]:
    for path, is_folder in _entries(folder, top, deadline):
        yield from _files(path, top, deadline) if is_folder else [path]


def _entries(folder: bytes, top: bytes, deadline: float) -> list[tuple[bytes, bool]]:
    git.check_time(deadline)
    with suppress(PermissionError), os.scandir(top + folder) as entries:
        wanted = (entry for entry in entries if entry.name not in _NOT_WORK)
        return [(os.path.join(folder, entry.name), entry.is_dir(follow_symlinks=False)) for entry in wanted]
    return []
