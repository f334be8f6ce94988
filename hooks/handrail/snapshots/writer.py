"""Changing a project's files: one whole file at a time, and never through a symlink."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from handrail.snapshots.tree import Entry
from handrail.snapshots.vault import Access, Details
from handrail.trees import listing, records

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_DRAFT = os.fsencode(listing.DRAFT)


class Changed(Exception):
    """The file is no longer the one of which a copy was taken."""


class Writer:
    def __init__(self, root: Path, details: Details) -> None:
        self._root, self._top = root, os.fsencode(root) + b"/"
        self._folders: dict[bytes, Access] = {
            os.fsencode(name): json.loads(access) for access, names in details.folders.items() for name in names
        }
        self._unexplored = set(map(os.fsencode, details.unexplored))
        self._created: list[bytes] = []

    def delete(self, path: bytes, copy: Entry) -> None:
        folder, _, name = path.rpartition(b"/")
        with self._opened(folder) as descriptor, _writable(descriptor):
            self._expect(path, copy)
            os.unlink(name, dir_fd=descriptor)
        if not self._unexplored.isdisjoint(records.parents(path)):
            return
        with suppress(OSError):  # the first folder that is not empty
            for parent in takewhile(lambda each: each not in self._folders, records.parents(path)):
                outer, _, name = parent.rpartition(b"/")
                with self._opened(outer) as descriptor, _writable(descriptor):
                    os.rmdir(name, dir_fd=descriptor)

    def write(self, path: bytes, copy: Entry | None, content: bytes, access: Access) -> None:
        folder, _, name = path.rpartition(b"/")
        with self._opened(folder, create=True) as descriptor, _writable(descriptor):
            try:
                _write_draft(descriptor, content, access)
                self._expect(path, copy)
                os.rename(_DRAFT, name, src_dir_fd=descriptor, dst_dir_fd=descriptor)
            finally:
                _drop_draft(descriptor)

    def finish(self) -> None:
        """Take back the write permission that new folders needed meanwhile."""
        for folder in reversed(self._created):
            if folder in self._folders:
                with suppress(OSError), self._opened(folder) as descriptor:
                    _give(descriptor, self._folders[folder])

    def drop_drafts(self, paths: list[str]) -> None:
        """Remove what a killed restore of these paths left behind."""
        for folder in {os.fsencode(path).rpartition(b"/")[0] for path in paths}:
            with suppress(OSError), self._opened(folder) as descriptor:
                _drop_draft(descriptor)

    def _expect(self, path: bytes, copy: Entry | None) -> None:
        """Check that what is at the path is what was copied, or clear away empty folders if nothing was."""
        try:
            status = os.lstat(self._top + path)
        except FileNotFoundError:
            return
        if not copy and stat.S_ISDIR(status.st_mode):
            for folder, _, _ in os.walk(self._top + path, topdown=False):
                os.rmdir(folder)
        elif not (copy and records.is_file(status)) or copy.oid != records.read(
            self._top + path, status, records.object_id
        ):
            raise Changed

    @contextmanager
    def _opened(self, folder: bytes, create: bool = False) -> Iterator[int]:
        if create and not self._root.exists():
            self._root.parent.mkdir(parents=True, exist_ok=True)
            self._make(b"", os.fsencode(self._root), None)
        descriptor, path = os.open(self._root, _FOLDER), b""
        try:
            for name in filter(None, folder.split(b"/")):
                path = os.path.join(path, name)
                if create and not os.access(name, os.F_OK, dir_fd=descriptor):
                    with _writable(descriptor):
                        self._make(path, name, descriptor)
                outer, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
                os.close(outer)
                if create:
                    self._narrow(path, descriptor)
            yield descriptor
        finally:
            os.close(descriptor)

    def _make(self, path: bytes, name: bytes, parent: int | None) -> None:
        mode = self._folders[path][0] if path in self._folders else 0
        with suppress(FileExistsError):
            os.mkdir(name, stat.S_IMODE(mode) | stat.S_IRWXU, dir_fd=parent)
            self._created.append(path)

    def _narrow(self, path: bytes, descriptor: int) -> None:
        """A folder that was private may be all that kept its files so."""
        mode = os.fstat(descriptor).st_mode
        if path in self._folders and (gained := mode & ~self._folders[path][0] & 0o055):
            os.fchmod(descriptor, stat.S_IMODE(mode) & ~gained)


@contextmanager
def _writable(folder: int) -> Iterator[None]:
    """A file in a read-only folder can be changed in place, but not replaced whole."""
    status = os.fstat(folder)
    lent = not status.st_mode & stat.S_IWUSR and status.st_uid == os.geteuid()
    if lent:
        os.fchmod(folder, status.st_mode | stat.S_IWUSR)
    try:
        yield
    finally:
        if lent:
            os.fchmod(folder, status.st_mode)


def _write_draft(folder: int, content: bytes, access: Access) -> None:
    _drop_draft(folder)
    if stat.S_ISLNK(access[0]):
        os.symlink(content, _DRAFT, dir_fd=folder)
        with suppress(OSError):
            os.chown(_DRAFT, access[1], access[2], dir_fd=folder, follow_symlinks=False)
        return
    with open(os.open(_DRAFT, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as file:
        file.write(content)
        file.flush()
        _give(file.fileno(), access)


def _drop_draft(folder: int) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_DRAFT, dir_fd=folder)


def _give(descriptor: int, access: Access) -> None:
    """Rights that were meant for one owner or group are not handed to another."""
    mode, owner, group = access
    for ids in ((-1, group), (owner, -1)):
        with suppress(OSError):
            os.fchown(descriptor, *ids)
    status = os.fstat(descriptor)
    if status.st_gid != group:
        mode = mode & ~(stat.S_ISGID | stat.S_IRWXG) | (mode & mode << 3 & stat.S_IRWXG)
    if status.st_uid != owner:
        mode &= ~stat.S_ISUID
    os.fchmod(descriptor, stat.S_IMODE(mode))
