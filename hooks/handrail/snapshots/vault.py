"""One project's store: a bare git repository that by itself holds all that listing and restoring need.

A snapshot is the commit at `refs/snapshots/ID`. Its message is a `Snapshot`, and its parent's its `Details`, as JSON.
"""

import fcntl
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from handrail import files
from handrail.snapshots.objects import Damaged, Objects
from handrail.snapshots.tree import EMPTY
from handrail.text import timestamp
from handrail.trees import git, records
from handrail.trees.cache import key_of

Kind = Literal["checkpoint", "automatic", "manual", "restore"]
Access = list[int]
"""A whole mode, an owner and a group."""
ID_LENGTH = 10
_COMMIT = re.compile(rb"tree (\w{40})\nparent (\w{40})\n.*?\n\n(.*)", re.DOTALL)


@dataclass
class Details:
    """What a git tree cannot say. Paths are from the project root."""

    usual: dict[str, dict[str, Access]] = field(default_factory=dict)
    """By each repository's prefix and then by git mode, the access of files that are not in `access`."""
    access: dict[str, Access] = field(default_factory=dict)
    folders: dict[str, list[str]] = field(default_factory=dict)
    """The folders, under their access as JSON."""
    unexplored: list[str] = field(default_factory=list)
    """Those of the folders that may have had others in them."""
    rules: dict[str, str] = field(default_factory=dict)
    """Ignore files that are not in the tree: ignored ones by path, and each repository's excludes by its prefix."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Files and folders that were there and are not held, with the reason."""
    touched: list[str] = field(default_factory=list)
    """For a snapshot taken before a restore, what that restore set out to change."""

    def repository_of(self, path: bytes) -> bytes:
        """The prefix of the innermost repository around a path."""
        prefixes = (folder + b"/" for folder in records.parents(path))
        return next((prefix for prefix in prefixes if os.fsdecode(prefix) in self.usual), b"")

    def access_of(self, path: bytes, git_mode: int) -> Access:
        return self.access.get(os.fsdecode(path)) or self.usual[os.fsdecode(self.repository_of(path))][f"{git_mode:o}"]

    def why_left_out(self, path: bytes) -> str | None:
        names = map(os.fsdecode, [path, *records.parents(path)])
        return next((self.left_out[name] for name in names if name in self.left_out), None)


@dataclass
class Snapshot:
    id: str
    label: str
    kind: Kind
    session_id: str | None
    created: float
    project: str
    complete: bool
    extras: list[str]
    """Files that the tree holds only because they were about to be changed."""
    tree: bytes
    parent: bytes = b""

    def facts(self) -> dict[str, object]:
        """As `--json` shows it."""
        shown = {name: getattr(self, name) for name in ("id", "label", "session_id", "complete", "kind", "project")}
        return shown | {"created": timestamp(self.created)}


def new_id(*names: object) -> str:
    """The same for the same names, so a call that is run again finds its own snapshot."""
    return key_of(*names)[:ID_LENGTH]


def checkpoint_id(root: Path, session_id: str) -> str:
    """Worked out and not looked up, so that finding a session's checkpoint needs no database."""
    return new_id(root, session_id)


class Vault:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.objects = Objects(folder)
        self.refs = folder / "refs" / "snapshots"
        self.caches = folder / "cache"

    @classmethod
    def of(cls, root: Path, state: Path) -> "Vault":
        name = re.sub(r"[^A-Za-z0-9_-]", "_", root.name)[:40]
        return cls(state / "snapshots" / f"{name}-{key_of(root)}.git")

    @classmethod
    def every(cls, state: Path) -> "list[Vault]":
        return [cls(folder) for folder in sorted(state.glob("snapshots/*.git"))]

    @contextmanager
    def in_use(self, deadline: float = float("inf")) -> Iterator[None]:
        """Keeps the sweeper away. Any number of processes can use a store at once."""
        with self.lock("objects", deadline, fcntl.LOCK_SH):
            git.bare(self.folder)
            yield

    @contextmanager
    def lock(self, name: str, deadline: float = float("inf"), kind: int = fcntl.LOCK_EX) -> Iterator[None]:
        """The lock files are outside the store, so that they outlive its removal."""
        path = self.folder.parent / "locks" / f"{self.folder.stem}.{name}"
        with open(path, "ab", opener=files.open_private) as file:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(file, kind | fcntl.LOCK_NB)
                    break
                git.check_time(deadline)
                time.sleep(0.005)
            yield

    def session_locks(self) -> list[Path]:
        """These are only taken while the store is in use."""
        return list(self.folder.parent.glob(f"locks/{self.folder.stem}.{'?' * ID_LENGTH}"))

    def ids(self) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.refs) if len(name) == ID_LENGTH)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def get(self, name: str) -> Snapshot | None:
        """None if there is none of that id, or if what should describe it is damaged."""
        with suppress(ValueError, Damaged, git.GitError):
            commit = bytes.fromhex(files.read_or_empty(self.refs / name).decode())
            if found := commit and _COMMIT.match(self.objects.read(commit)):
                tree, parent = (bytes.fromhex(found[group].decode()) for group in (1, 2))
                return Snapshot(**json.loads(found[3]), tree=tree, parent=parent)
        return None

    def snapshots(self) -> list[Snapshot]:
        """Newest first."""
        return sorted(filter(None, map(self.get, self.ids())), key=lambda snapshot: -snapshot.created)

    def details(self, snapshot: Snapshot) -> Details:
        return Details(**json.loads(self.objects.read(snapshot.parent).partition(b"\n\n")[2]))

    def save(self, snapshot: Snapshot, details: Details) -> None:
        """The ref is written last, so a snapshot exists whole or not at all."""
        self.objects.add(b"tree", b"")
        snapshot.parent = self._commit(f"tree {EMPTY.hex()}", 0, vars(details))
        message = {name: value for name, value in vars(snapshot).items() if name not in ("tree", "parent")}
        commit = self._commit(f"tree {snapshot.tree.hex()}\nparent {snapshot.parent.hex()}", snapshot.created, message)
        files.replace(self.refs / snapshot.id, f"{commit.hex()}\n".encode(), sync=False)

    def remove(self, snapshot: Snapshot) -> None:
        (self.refs / snapshot.id).unlink(missing_ok=True)

    def _commit(self, head: str, moment: float, message: object) -> bytes:
        who = f"Handrail <> {int(moment)} +0000"
        return self.objects.add(b"commit", f"{head}\nauthor {who}\ncommitter {who}\n\n{json.dumps(message)}\n".encode())
