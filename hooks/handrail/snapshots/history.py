"""Which files each session is known to have changed."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from handrail import project
from handrail.context import Context
from handrail.snapshots.vault import Snapshot
from handrail.text import short_id
from handrail.trees import records


class Change(NamedTuple):
    session_id: str
    time: float
    path: str
    deleted: bool


def changes(root: Path, context: Context) -> list[Change]:
    """Oldest first."""
    found = project.find(str(root), context.state)
    where, params = ("AND project = ?", [found.id]) if found and found.root == root else ("", [])
    query = f"SELECT session_id, time, data FROM events WHERE kind = 'file_changed' {where} ORDER BY id"
    rows = ((row, json.loads(row["data"])) for row in context.store.all(query, params))
    return [
        Change(row["session_id"] or "", row["time"], data["path"], data["deleted"])
        for row, data in rows
        if data["worktree"] == str(root)
    ]


class SessionWork:
    """What a snapshot's session changed after that snapshot."""

    def __init__(self, snapshot: Snapshot, context: Context) -> None:
        self._root = Path(snapshot.project)
        self.own: dict[bytes, float] = {}
        """When it last changed each file or folder."""
        self._others: dict[bytes, str] = {}
        for change in changes(self._root, context):
            if change.time >= snapshot.created and change.session_id == snapshot.session_id:
                self.own[os.fsencode(change.path)] = change.time
            elif change.time >= snapshot.created:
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
