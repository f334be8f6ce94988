"""The files on this machine that a tool call names for change, whether by an edit tool or by the shell."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from handrail.events import FileEdit

if TYPE_CHECKING:
    from handrail.shell.model import Script, Write

MAX_PER_GLOB = 2000


class Target(NamedTuple):
    path: str
    """Absolute. A symlink that is written through is resolved; one that is deleted is not."""
    deletes: bool = False
    recursive: bool = False
    """It may be a folder, and then all that is in it is meant."""


def of_call(edits: Sequence[FileEdit], script: "Script | None") -> list[Target]:
    named = [Target(edit.path, edit.deletes) for edit in edits]
    for write in script.writes if script else ():
        if not write.selective:
            named += [Target(path, write.kind == "delete", write.recursive) for path in paths_of(write)]
    resolved = (target._replace(path=_resolve(target)) for target in named)
    return list({target.path: target for target in resolved}.values())


def paths_of(write: "Write") -> Iterator[str]:
    """The local paths that a shell write is known to hit, with a glob expanded as the shell would."""
    if write.hops or not write.path.known or not write.path.startswith("/") or "\0" in write.path:
        return
    matches = sorted(islice(glob.iglob(write.path), MAX_PER_GLOB)) if write.path.glob else []
    yield from matches or [str(write.path)]


def _resolve(target: Target) -> str:
    if not target.deletes:
        return os.path.realpath(target.path)
    folder, name = os.path.split(target.path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))
