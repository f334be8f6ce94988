"""Git trees: changing one, looking into one, and comparing two. Each reads only the folders that it must."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from handrail.snapshots.objects import Objects
from handrail.trees import records
from handrail.trees.git import check_time

FOLDER = 0o40000
EMPTY = records.object_id(0, [], b"tree")
_ENTRY = re.compile(rb"(\d+) ([^\0]+)\0(.{20})", re.DOTALL)


class Entry(NamedTuple):
    mode: int
    oid: bytes


class Difference(NamedTuple):
    path: bytes
    old: Entry | None
    new: Entry | None


def graft(
    objects: Objects, tree: bytes, changes: Mapping[bytes, Entry | None], deadline: float = float("inf")
) -> bytes:
    """The tree with these paths set or, for None, their files removed."""
    check_time(deadline)
    entries = children(objects, tree)
    below: defaultdict[bytes, dict[bytes, Entry | None]] = defaultdict(dict)
    for path, entry in changes.items():
        name, slash, rest = path.partition(b"/")
        if slash:
            below[name][rest] = entry
        elif entry and entry.oid != EMPTY:
            entries[name] = entry
        elif name in entries and entries[name].mode != FOLDER:
            del entries[name]
    for name, inner in below.items():
        old = _subtree(entries.get(name))
        if (new := graft(objects, old, inner, deadline)) != EMPTY:
            entries[name] = Entry(FOLDER, new)
        elif old != EMPTY:
            del entries[name]
    ordered = sorted(entries.items(), key=lambda item: item[0] + b"/" if item[1].mode == FOLDER else item[0])
    return objects.add(b"tree", b"".join(b"%o %s\0%s" % (mode, name, oid) for name, (mode, oid) in ordered))


def children(objects: Objects, tree: bytes) -> dict[bytes, Entry]:
    content = b"" if tree == EMPTY else objects.read(tree)
    return {name: Entry(int(mode, 8), oid) for mode, name, oid in _ENTRY.findall(content)}


class Reader:
    """Looks paths up in one tree, reading each folder once."""

    def __init__(self, objects: Objects, tree: bytes) -> None:
        self._objects, self._tree = objects, tree
        self._folders: dict[bytes, dict[bytes, Entry]] = {}

    def get(self, path: bytes) -> Entry | None:
        if not path:
            return Entry(FOLDER, self._tree)
        folder, _, name = path.rpartition(b"/")
        if folder not in self._folders:
            self._folders[folder] = children(self._objects, _subtree(self.get(folder)))
        return self._folders[folder].get(name)

    def file(self, path: bytes) -> Entry | None:
        return _file(self.get(path))


def compare(objects: Objects, old: bytes, new: bytes, prefix: bytes = b"") -> Iterator[Difference]:
    """The files that differ. A file that became a folder is one removed and others added."""
    if old == new:
        return
    olds, news = children(objects, old), children(objects, new)
    for name in sorted(olds.keys() | news.keys()):
        was, now = olds.get(name), news.get(name)
        if _file(was) != _file(now):
            yield Difference(prefix + name, _file(was), _file(now))
        yield from compare(objects, _subtree(was), _subtree(now), prefix + name + b"/")


def _subtree(entry: Entry | None) -> bytes:
    return entry.oid if entry and entry.mode == FOLDER else EMPTY


def _file(entry: Entry | None) -> Entry | None:
    return entry if entry and entry.mode != FOLDER else None
