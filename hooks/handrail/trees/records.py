"""What is known of one file: its status and the id of its bytes, laid out as an entry of git's index."""

import hashlib
import os
import stat
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from handrail.trees.git import check_time

Record = bytes
Changes = dict[bytes, Record | None]
"""By path. None is a file that has gone."""
Digest = Callable[[int, Iterable[bytes]], bytes]
"""Turns a file's size and content into a blob id, and may keep the content."""

CHUNK = 1 << 20
READING = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
FILE, PROGRAM, LINK = 0o100644, 0o100755, 0o120000
_STAMP = struct.Struct(">10I")
_ACCESS = struct.Struct(">24x3I")
_NO_TIMES = bytes(16)
_WORD = 0xFFFFFFFF


class Unreadable(Exception):
    pass


def settled_before() -> int:
    """Git compares whole seconds, so a file changed after this moment could change again unnoticed."""
    return int(time.clock_gettime(time.CLOCK_REALTIME)) - 1


def stamp(status: os.stat_result) -> bytes:
    changed, modified = status.st_ctime_ns, status.st_mtime_ns
    return _STAMP.pack(
        changed // 10**9 & _WORD,
        changed % 10**9,
        modified // 10**9 & _WORD,
        modified % 10**9,
        status.st_dev & _WORD,
        status.st_ino & _WORD,
        status.st_mode,
        status.st_uid,
        status.st_gid,
        status.st_size & _WORD,
    )


def make(status: os.stat_result, oid: bytes, settled: int) -> Record:
    """The record of a file that has not settled has no times: it matches nothing, and the file is read again."""
    return (stamp(status) if status.st_ctime < settled else _NO_TIMES + stamp(status)[16:]) + oid


def is_settled(record: Record) -> bool:
    return not record.startswith(_NO_TIMES)


def oid(record: Record) -> bytes:
    return record[_STAMP.size :]


def size(record: Record) -> int:
    """Less any multiple of 4 GB."""
    return int.from_bytes(record[_STAMP.size - 4 : _STAMP.size])


def access(record: Record) -> tuple[int, int, int]:
    """The whole mode, the owner and the group."""
    return _ACCESS.unpack_from(record)


def git_mode(mode: int) -> int:
    return LINK if stat.S_ISLNK(mode) else PROGRAM if mode & stat.S_IXUSR else FILE


def is_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)


def object_id(size: int, chunks: Iterable[bytes], kind: bytes = b"blob") -> bytes:
    digest = hashlib.sha1(b"%s %d\0" % (kind, size), usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def read(path: bytes, status: os.stat_result, digest: Digest, deadline: float = float("inf")) -> bytes:
    """The blob id of a file's or a symlink's exact bytes. An OSError is the digest's own."""
    try:
        link = os.readlink(path) if stat.S_ISLNK(status.st_mode) else None
        descriptor = -1 if link else os.open(path, READING)
    except OSError as error:
        raise Unreadable from error
    if link:
        return digest(len(link), [link])
    with open(descriptor, "rb", buffering=0) as file:
        return digest(status.st_size, _chunks(file, status.st_size, deadline))


def _chunks(file: BinaryIO, left: int, deadline: float) -> Iterator[bytes]:
    while left:
        check_time(deadline)
        try:
            chunk = file.read(min(left, CHUNK))
        except OSError as error:
            raise Unreadable from error
        if not chunk:
            raise Unreadable  # it shrank meanwhile
        left -= len(chunk)
        yield chunk


class Disk:
    """Looks at paths below a root, and never through a symlink. It remembers the folders that it has seen."""

    def __init__(self, root: os.PathLike[str]) -> None:
        self.top = os.fsencode(root) + b"/"
        self._folders = {b"": True}

    def status(self, path: bytes) -> os.stat_result | None:
        """None if nothing is there. Raises OSError if that cannot be told."""
        if not self.is_folder(path.rpartition(b"/")[0]):
            return None
        try:
            return os.lstat(self.top + path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def is_folder(self, path: bytes) -> bool:
        if path not in self._folders:
            status = self.status(path)
            self._folders[path] = status is not None and stat.S_ISDIR(status.st_mode)
        return self._folders[path]


def parents(path: bytes) -> Iterator[bytes]:
    """The folders around a relative path, innermost first, without the root."""
    while path := path.rpartition(b"/")[0]:
        yield path
