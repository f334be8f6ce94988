"""Reading a work tree and the repositories in it, at a cost that follows what has changed since last time."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from handrail.trees import cache, git, listing, records
from handrail.trees.records import Changes, Record

Summary = TypeVar("Summary")
Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many."""

MANY_FILES = 200
FILES_PER_SECOND = 15_000
"""What a slow machine can be counted on to hash."""
LAST_RESORT = 1000
"""How many files are kept when there is no time to sum up all that were read."""
MANY_BYTES = 8 << 20
READING_SHARE = 0.7
"""Of the time allowed. The rest is for summing up what was read."""
HASHING_SHARE = 0.75
"""Of the time for reading. The rest is for copying what is in no commit."""
TOO_LARGE, UNREADABLE = "too large", "unreadable"


class Keeper(Protocol[Summary]):
    """What a scan is for: what becomes of a file's content, and what the files add up to."""

    def digest(self, size: int, chunks: Iterable[bytes]) -> bytes: ...

    def can_borrow(self, root: Path) -> bool:
        """Whether knowing a file's id may be enough."""

    def lacking(self, root: Path, hashed: Mapping[bytes, Record], deadline: float) -> list[bytes]:
        """Those of the files for which it is not, and which must go through `digest`."""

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
    copied: list[bytes] = field(default_factory=list)
    """The files that went through the keeper's digest, the likeliest to be in no commit first."""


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

    def __post_init__(self) -> None:
        now = time.monotonic()
        self._stop_reading = now + (self.deadline - now) * READING_SHARE
        self._stop_hashing = now + (self.deadline - now) * READING_SHARE * HASHING_SHARE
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
        found = self._examine(part, root, suspects, before | recent if suspects is names else recent)
        part.nested = [name for name in set(part.nested) if _stands_alone(root, name, names)]
        changes: Changes = dict.fromkeys((before.keys() - names) | (before.keys() & (suspects - found.keys())))
        changes |= {name: record for name, record in found.items() if record != before.get(name)}
        try:
            part.summary = self.keeper.advance(summary, before, changes, self.deadline)
        except git.OutOfTime:
            few: Changes = {name: found[name] for name in part.copied[:LAST_RESORT]}
            part.summary = self.keeper.advance(None, {}, few, float("inf"))
            raise
        unsettled = {name for name, record in found.items() if not records.is_settled(record)}
        settled = {name: record for name, record in changes.items() if record and name not in unsettled}
        part.unsettled = len(unsettled)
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
        self, part: Part[Summary], root: Path, names: set[bytes], known: dict[bytes, Record]
    ) -> dict[bytes, Record]:
        """The records of those names that are files, as far as time allows."""
        found: dict[bytes, Record] = {}
        borrowing = bool(names) and self.keeper.can_borrow(root)

        def read(some: set[bytes], hash_large: bool = False) -> None:
            unread = dict(self._files(part, records.Disk(root), some))
            for name in unread.keys() & known.keys():
                if known[name].startswith(records.stamp(unread[name])):
                    found[name] = known[name]
                    del unread[name]
            if hash_large and sum(status.st_size for status in unread.values()) > MANY_BYTES:
                self._hash(root, set(unread), found)
            self._read(part, root, {name: status for name, status in unread.items() if name not in found}, found)

        try:
            if many := borrowing and len(new := names.difference(known)) > MANY_FILES:
                if len(new) > FILES_PER_SECOND * (self._stop_reading - time.monotonic()):
                    urgent = listing.uncommitted(root, self._spare, new, self._stop_reading)
                    read(urgent if len(urgent) <= LAST_RESORT else set())
                read(self._hash(root, new.difference(found), found))
            read(names.difference(found), hash_large=borrowing and not many)
        except git.OutOfTime:
            part.complete = False
        return found

    def _hash(self, root: Path, names: set[bytes], found: dict[bytes, Record]) -> set[bytes]:
        """Files that need no more than hashing go into `found`. Returns those that do."""
        from handrail.trees.hashing import hash_files

        hashed = hash_files(root, sorted(names), (self.max_bytes, self._settled, self._stop_hashing), self.progress)
        lacking = set(self.keeper.lacking(root, hashed, self._stop_reading))
        for name in lacking:
            del hashed[name]
        found |= hashed
        return lacking

    def _read(
        self, part: Part[Summary], root: Path, unread: dict[bytes, os.stat_result], found: dict[bytes, Record]
    ) -> None:
        """Time may run out, so small files come first, and the newest of those."""
        top = os.fsencode(root) + b"/"
        ordered = sorted(unread.items(), key=lambda item: (item[1].st_size // records.CHUNK, -item[1].st_ctime))
        for done, (name, status) in enumerate(ordered):
            if self.progress:
                self.progress(done, len(unread))
            git.check_time(self._stop_reading)
            try:
                oid = records.read(top + name, status, self.keeper.digest, self._stop_reading)
                found[name] = records.make(status, oid, self._settled)
                part.copied.append(name)
            except records.Unreadable:
                part.left_out[name] = UNREADABLE
        if self.progress:
            self.progress(len(unread), len(unread))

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
