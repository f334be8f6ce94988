"""Which files each session is known to have changed."""

import json
import math
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from handrail import project
from handrail.context import Context
from handrail.snapshots.vault import Snapshot
from handrail.text import short_id
from handrail.trees import records

PAGE = 1000
DISORDER = 60
"""Seconds by which events may be out of order, as their writers wait for the lock."""


class Change(NamedTuple):
    session_id: str
    time: float
    path: str
    deleted: bool


def newest_first(root: Path, context: Context) -> Iterator[Change]:
    """Read a page at a time, so that the cost follows how far back the caller goes."""
    found = project.find(str(root), context.state)
    where, params = ("AND project = ?", [found.id]) if found and found.root == root else ("", [])
    query = f"SELECT * FROM events WHERE kind = 'file_changed' {where} AND id < ? ORDER BY id DESC LIMIT {PAGE}"
    before = sys.maxsize
    while rows := context.store.all(query, [*params, before]):
        for row in rows:
            if (data := json.loads(row["data"]))["worktree"] == str(root):
                yield Change(row["session_id"] or "", row["time"], data["path"], data["deleted"])
        before = rows[-1]["id"]


def changes(root: Path, context: Context, since: float) -> list[Change]:
    """Oldest first."""
    recent = takewhile(lambda change: change.time >= since - DISORDER, newest_first(root, context))
    return [change for change in recent if change.time >= since][::-1]


def first_change(session_id: str, context: Context) -> float:
    query = "SELECT time FROM events WHERE session_id = ? AND kind = 'file_changed' ORDER BY id LIMIT 1"
    return float(row["time"]) if (row := context.store.one(query, [session_id])) else math.inf


class SessionWork:
    """What a snapshot's session changed after that snapshot."""

    def __init__(self, snapshot: Snapshot, context: Context) -> None:
        self._root = Path(snapshot.project)
        self.own: dict[bytes, float] = {}
        """When it last changed each file or folder."""
        self._others: dict[bytes, str] = {}
        for change in changes(self._root, context, snapshot.created):
            if change.session_id == snapshot.session_id:
                self.own[os.fsencode(change.path)] = change.time
            else:
                self._others[os.fsencode(change.path)] = change.session_id

    def flags(self, paths: Iterable[bytes]) -> dict[bytes, str]:
        """Those of the files that somebody else has changed too."""
        found = {}
        for path in paths:
            around, file = [path, *records.parents(path)], self._root / os.fsdecode(path)
            if other := next((self._others[each] for each in around if each in self._others), None):
                found[path] = f"also changed by session {short_id(other)}"
            elif os.path.lexists(file) and file.lstat().st_ctime > max(self.own.get(each, 0) for each in around):
                found[path] = "changed again since, perhaps by someone else"
        return found
