"""The folders that a project has, so that a restore can tell them from those that are newer."""

import os
import stat
from collections import Counter, deque
from collections.abc import Iterable
from itertools import islice

MAX_EXPLORED = 500
"""How many entries are read in folders with none of the snapshot's files. Most are ignored, and can be vast."""


def statuses(top: bytes, folders: Iterable[bytes]) -> dict[bytes, os.stat_result]:
    """Of those that are folders now."""
    found = {}
    for folder in folders:
        try:
            status = os.lstat(top + folder)
        except OSError:
            continue
        if stat.S_ISDIR(status.st_mode):
            found[folder] = status
    return found


def explore(top: bytes, known: dict[bytes, os.stat_result]) -> list[bytes]:
    """Add the folders that are empty, or have only ignored files. Returns those that may have more in them."""
    inside = Counter(folder.rpartition(b"/")[0] for folder in known if folder)
    # Where a folder's link count means anything, it is two and one for each folder in it.
    waiting = deque((folder, False) for folder, status in known.items() if status.st_nlink != 2 + inside[folder])
    unexplored, left = [], MAX_EXPLORED
    while waiting:
        folder, limited = waiting.popleft()
        limit = min(left, MAX_EXPLORED // 5) if limited else None
        try:
            with os.scandir(top + folder) as listing:
                entries = list(islice(listing, limit))
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name != b".git"]
        except OSError:
            unexplored.append(folder)
            continue
        left -= len(entries) if limited else 0
        if len(entries) == limit:
            unexplored.append(folder)
            continue
        found = statuses(top, {os.path.join(folder, name) for name in names}.difference(known))
        known |= found
        waiting += [(each, True) for each in sorted(found) if found[each].st_nlink != 2]
    return sorted(unexplored)
