"""Copying a project's files into its store. The caller has the store `in_use`."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from handrail.context import Context
from handrail.snapshots import folders, rules, tree
from handrail.snapshots.objects import Damaged, Objects
from handrail.snapshots.tree import EMPTY, FOLDER, Entry
from handrail.snapshots.vault import Access, Details, Vault
from handrail.trees import git, records
from handrail.trees.records import Changes, Record
from handrail.trees.scan import TOO_LARGE, UNREADABLE, Part, Progress, Scan

Summary = tuple[bytes, dict[str, Access], dict[bytes, Access], set[bytes]]
"""A repository's tree, the usual access by git mode, the files that differ from it, and the folders."""


class _Keeper(Objects):
    def advance(
        self, summary: Summary | None, before: Mapping[bytes, Record], changes: Changes, deadline: float
    ) -> Summary:
        top, usual, unusual, around = summary or (EMPTY, {}, {}, set())
        present = {name: record for name, record in changes.items() if record}
        accesses = list(map(records.access, present.values()))
        modes = {access: records.git_mode(access[0]) for access, _ in Counter(accesses).most_common()}
        for access, mode in modes.items():
            usual.setdefault(f"{mode:o}", list(access))
        common = set(map(tuple, usual.values()))
        unusual = {name: access for name, access in unusual.items() if name not in changes}
        entries: dict[bytes, Entry | None] = dict.fromkeys(changes)
        for (name, record), access in zip(present.items(), accesses, strict=True):
            entries[name] = Entry(modes[access], records.oid(record))
            if access not in common:
                unusual[name] = list(access)
        for folder in {name.rpartition(b"/")[0] for name in present}:
            around.update([folder, *records.parents(folder)])
        return tree.graft(self, top, entries, deadline) if entries else top, usual, unusual, around


@dataclass
class Capture:
    """A project's files as they were at one moment."""

    root: Path
    vault: Vault
    max_bytes: int
    tree: bytes = EMPTY
    details: Details = field(default_factory=Details)
    complete: bool = True
    extras: list[str] = field(default_factory=list)
    unsettled: int = 0

    @classmethod
    def empty(cls, root: Path, context: Context) -> "Capture":
        return cls(root, Vault.of(root, context.state), int(context.config["snapshots.max_file_mb"] * (1 << 20)))

    def scan(
        self, state: Path, deadline: float = float("inf"), progress: Progress | None = None, tidy: bool = False
    ) -> None:
        """Add the files that are tracked or not ignored."""
        if not self.root.exists():
            return
        keeper, caches = _Keeper(self.vault.folder), self.vault.caches
        scan = Scan(self.root, state, caches, keeper, self.max_bytes, deadline, True, tidy, progress)
        with git.meanwhile(lambda: rules.ask_for_global_file(self.root, self.vault, deadline)) as answer:
            try:
                parts = list(scan.parts())
            except (Damaged, git.GitError):
                keeper.distrust_caches()
                parts = list(scan.parts())
        around = set[bytes]()
        for part in parts:
            around |= self._add(part)
            self.details.rules |= rules.outside_tree(self.root, part.prefix, part.hidden_rules, answer)
        top = os.fsencode(self.root) + b"/"
        found = folders.statuses(top, around)
        if self.complete:
            self.details.unexplored = list(map(os.fsdecode, folders.explore(top, found)))
        self._note_folders(found)

    def hold(self, paths: Iterable[bytes], deadline: float = float("inf")) -> None:
        """Add these files as extras, where they exist and the tree lacks them, for as long as time allows."""
        disk, held = records.Disk(self.root), tree.Reader(self.vault.objects, self.tree)
        added: dict[bytes, Entry | None] = {}
        with suppress(git.OutOfTime):
            for path in paths:
                # What stands where the tree has something else cannot have been there when the tree was read.
                if not held.get(path) and not any(map(held.file, records.parents(path))):
                    added[path] = self._read(disk, path, deadline)
        if kept := {path: entry for path, entry in added.items() if entry}:
            self.tree = tree.graft(self.vault.objects, self.tree, kept)
            self.extras += map(os.fsdecode, kept)
            known = {os.fsencode(folder) for names in self.details.folders.values() for folder in names}
            around = {folder for path in kept for folder in records.parents(path)}
            self._note_folders(folders.statuses(disk.top, around - known))

    def _read(self, disk: records.Disk, path: bytes, deadline: float) -> Entry | None:
        name, left_out = os.fsdecode(path), self.details.left_out
        try:
            status = disk.status(path)
        except OSError:
            left_out[name] = UNREADABLE
            return None
        if not status or not records.is_file(status):
            return None
        if status.st_size > self.max_bytes:
            left_out[name] = TOO_LARGE
            return None
        try:
            oid = records.read(disk.top + path, status, self.vault.objects.digest, deadline)
        except records.Unreadable:
            left_out[name] = UNREADABLE
            return None
        record = records.stamp(status) + oid
        left_out.pop(name, None)
        self.details.access[name] = list(records.access(record))
        return Entry(records.git_mode(status.st_mode), oid)

    def _add(self, part: Part[Summary]) -> set[bytes]:
        """Returns the folders around its files."""
        details, prefix = self.details, part.prefix
        self.complete &= part.complete
        self.unsettled += part.unsettled
        details.left_out |= {os.fsdecode(prefix + name): reason for name, reason in part.left_out.items()}
        if not part.summary:
            return set()
        top, details.usual[os.fsdecode(prefix)], unusual, around = part.summary
        details.access |= {os.fsdecode(prefix + name): access for name, access in unusual.items()}
        self.tree = tree.graft(self.vault.objects, self.tree, {prefix[:-1]: Entry(FOLDER, top)}) if prefix else top
        return {b"", *records.parents(prefix), *((prefix + name).rstrip(b"/") for name in around)}

    def _note_folders(self, found: dict[bytes, os.stat_result]) -> None:
        by_access: defaultdict[tuple[int, int, int], list[str]] = defaultdict(list)
        for folder, status in sorted(found.items()):
            by_access[status.st_mode, status.st_uid, status.st_gid].append(os.fsdecode(folder))
        for access, names in by_access.items():
            self.details.folders.setdefault(json.dumps(access), []).extend(names)
