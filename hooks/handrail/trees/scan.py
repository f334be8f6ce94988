"""Reading a work tree and the repositories in it, at a cost that follows what has changed since last time."""

import heapq
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from handrail.trees import cache, git, listing, records, shortcut
from handrail.trees.records import Changes, Record

Summary = TypeVar("Summary")
Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many."""

MANY_FILES = 200
VERY_MANY_FILES = 30_000
MANY_BYTES = 8 << 20
READING_SHARE = 0.7
"""Of the time allowed. The rest is for summing up what was read."""
TOO_LARGE, UNREADABLE = "too large", "unreadable"


class Keeper(Protocol[Summary]):
    """What a scan is for: what becomes of a file's content, and what the files add up to."""

    def digest(self, size: int, chunks: Iterable[bytes]) -> bytes: ...

    def sizes(self, root: Path, oids: Sequence[bytes], deadline: float) -> list[int]: ...

    def advance(
        self, summary: Summary | None, before: Mapping[bytes, Record], changes: Changes, deadline: float
    ) -> Summary:
        """The summary of `before` with the changes made. It can be marshalled."""


@dataclass
class Part(Generic[Summary]):
    """One repository of a work tree. The paths in it are relative to `prefix`."""

    prefix: bytes
    """Empty, or ends with a slash."""
    summary: Summary | None = None
    complete: bool = True
    left_out: dict[bytes, str] = field(default_factory=dict)
    hidden_rules: list[bytes] = field(default_factory=list)
    nested: list[bytes] = field(default_factory=list)
    unsettled: int = 0
    """How many files are so new that the next scan must read them again."""


@dataclass
class Scan(Generic[Summary]):
    root: Path
    state: Path
    home: Path
    """Where this keeper's caches of this work tree are."""
    keeper: Keeper[Summary]
    max_bytes: int
    deadline: float = float("inf")
    with_rules: bool = False
    tidy: bool = False
    """Take the time to make the next scan as quick as it can be."""
    progress: Progress | None = None
    wary: bool = False
    """Take the time to read even those files for which the project's index vouches."""

    def __post_init__(self) -> None:
        now = time.monotonic()
        self._stop_reading = now + (self.deadline - now) * READING_SHARE
        self._settled = records.settled_before()
        self._spare = self.state / "trees" / "empty.git"

    def parts(self, prefix: bytes = b"") -> Iterator[Part[Summary]]:
        """Outer repositories come before those inside them."""
        part: Part[Summary] = Part(prefix)
        try:
            self._fill(part)
        except git.OutOfTime:
            part.complete = False
        yield part
        for name in sorted(part.nested):
            yield from self.parts(prefix + name + b"/")

    def _fill(self, part: Part[Summary]) -> None:
        root = self.root / os.fsdecode(part.prefix)
        folder = self.home / cache.key_of(part.prefix, self.max_bytes)
        before, summary, names, suspects = self._compare(part, root, cache.newest(folder))
        recent = cache.load(folder / cache.RECENT) or {}
        found = self._examine(part, root, suspects, lambda name: recent.get(name) or before.get(name))
        part.nested = [name for name in part.nested if _stands_alone(root, name, names)]
        changes: Changes = dict.fromkeys((before.keys() - names) | (before.keys() & (suspects - found.keys())))
        changes |= {name: record for name, record in found.items() if record != before.get(name)}
        try:
            part.summary = self.keeper.advance(summary, before, changes, self.deadline)
        except git.OutOfTime:
            newest = heapq.nlargest(MANY_FILES, found, key=lambda name: records.changed(found[name]))
            part.summary = self.keeper.advance(None, {}, {name: found[name] for name in newest}, float("inf"))
            raise
        settled = {name: record for name, record in changes.items() if record and records.is_settled(record)}
        part.unsettled = sum(not records.is_settled(record) for record in found.values())
        outgrown = len(settled) > MANY_FILES + len(before) // 100
        worthwhile = outgrown or (changes and not before) or (self.tidy and (changes or suspects is names))
        with suppress(OSError):  # it is only a cache
            if worthwhile and time.monotonic() < self._stop_reading:
                after = {name: record for name, record in (before | changes).items() if record}
                cache.save_base(folder, after, part.summary)
            elif settled.items() - recent.items():
                cache.save(folder / cache.RECENT, settled if part.complete else recent | settled)

    def _compare(
        self, part: Part[Summary], root: Path, base: Path | None
    ) -> tuple[dict[bytes, Record], Summary | None, set[bytes], set[bytes]]:
        """The base's records and summary, the paths there are now, and those for which the base cannot speak."""
        index = base and cache.index_of(base)
        args = git.bare(self._spare), "diff-files", "-z", "--name-only"
        differences = partial(git.run, *args, work_tree=root, index=index, deadline=self._stop_reading)
        with ExitStack() as waiting:
            compared = waiting.enter_context(git.meanwhile(differences)) if base else []
            names, unreadable, part.hidden_rules = listing.read(root, self._spare, self._stop_reading, self.with_rules)
            before, summary = cache.load(base) or ({}, None)
        part.left_out |= dict.fromkeys(unreadable, UNREADABLE)
        if (state := Path(os.path.realpath(self.state))).is_relative_to(root):
            inside = os.fsencode(state.relative_to(root)) + b"/"
            names = {name for name in names if not (name + b"/").startswith(inside)}
        # Git takes an index that another scan has just removed for an empty one, in which nothing differs.
        if not (compared and not compared[0].stderr and index and index.exists()):
            return before, summary, names, names
        return before, summary, names, names.difference(before) | names.intersection(git.split(compared[0].stdout))

    def _examine(
        self, part: Part[Summary], root: Path, names: set[bytes], known: Callable[[bytes], Record | None]
    ) -> dict[bytes, Record]:
        """The records of those names that are files, as far as time allows."""
        found: dict[bytes, Record] = {}
        unread: dict[bytes, os.stat_result] = {}
        disk = records.Disk(root)
        try:
            for name, status in self._files(part, disk, names):
                if (record := known(name)) and record.startswith(records.stamp(status)):
                    found[name] = record
                else:
                    unread[name] = status
            if len(unread) > VERY_MANY_FILES:  # time may run out, and the newest are likeliest to be in no commit
                newest = heapq.nlargest(MANY_FILES, unread, key=lambda name: unread[name].st_ctime)
                small = {name: unread.pop(name) for name in newest if unread[name].st_size <= records.CHUNK}
                self._read(part, disk, small, found)
            if len(unread) > MANY_FILES or sum(status.st_size for status in unread.values()) > MANY_BYTES:
                ids = shortcut.known_ids(root, unread, self.keeper.sizes, self._stop_reading)
                for name, oid in (
                    shortcut.confirmed(disk, unread, ids, self._stop_reading) if self.wary else ids.items()
                ):
                    found[name] = records.make(unread.pop(name), oid, self._settled)
            self._read(part, disk, unread, found)
        except git.OutOfTime:
            part.complete = False
        return found

    def _read(
        self, part: Part[Summary], disk: records.Disk, unread: dict[bytes, os.stat_result], found: dict[bytes, Record]
    ) -> None:
        for done, (name, status) in enumerate(sorted(unread.items(), key=lambda item: item[1].st_size)):
            if self.progress:
                self.progress(done, len(unread))
            git.check_time(self._stop_reading)
            try:
                oid = records.read(disk.top + name, status, self.keeper.digest, self._stop_reading)
                found[name] = records.make(status, oid, self._settled)
            except records.Unreadable:
                part.left_out[name] = UNREADABLE

    def _files(
        self, part: Part[Summary], disk: records.Disk, names: set[bytes]
    ) -> Iterator[tuple[bytes, os.stat_result]]:
        for name in sorted(names):
            git.check_time(self._stop_reading)
            try:
                status = disk.status(name)
            except OSError:
                part.left_out[name] = UNREADABLE
                continue
            if status is None:
                continue
            if stat.S_ISDIR(status.st_mode):
                if os.access(disk.top + name, os.R_OK | os.X_OK):
                    part.nested.append(name)
                else:
                    part.left_out[name] = UNREADABLE
            elif status.st_size > self.max_bytes:
                part.left_out[name] = TOO_LARGE
            elif records.is_file(status):
                yield name, status


def _stands_alone(root: Path, folder: bytes, names: set[bytes]) -> bool:
    """Git looks into neither a repository nor a submodule that has lost its own, but does into a former file."""
    path, inside = root / os.fsdecode(folder), folder + b"/"
    return (path / ".git").exists() or (any(path.iterdir()) and not any(name.startswith(inside) for name in names))
