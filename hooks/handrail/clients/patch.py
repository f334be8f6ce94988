"""The files of a Codex `apply_patch` call, which names them only inside the patch."""

import os
import re
from itertools import pairwise

from handrail.events import FileEdit

_HEADER = re.compile(r"^[^\S\n]*+\*\*\* (Add File|Update File|Delete File|Move to): ([^\n\0]*)", re.MULTILINE)


def edits(patch: str, cwd: str) -> tuple[FileEdit, ...]:
    """A move is a delete of its source and a write of its destination."""
    found = []
    for header, following in pairwise([*_HEADER.finditer(patch), None]):
        assert header
        lines = patch[header.end() : following.start() if following else None].split("\n")
        added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
        deletes = header[1] == "Delete File" or (following is not None and following[1] == "Move to")
        found.append(FileEdit(os.path.join(cwd, header[2].strip()), deletes, added, removed))
    return tuple(found)
