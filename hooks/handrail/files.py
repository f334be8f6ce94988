"""File plumbing that several floors share."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DATA = Path(__file__).with_name("data")


def private_folder(folder: Path) -> Path:
    """Create the folder, and any missing parent, for the user alone."""
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def open_private(path: str | Path, flags: int) -> int:
    """An `opener` that creates the file, and its folder, for the user alone."""
    private_folder(Path(path).parent)
    return os.open(path, flags, 0o600)


def append(path: Path, data: bytes) -> None:
    """Add to a private file in one write, so that parallel writers do not interleave."""
    with open(path, "ab", opener=open_private) as file:
        file.write(data)


def append_lines(path: Path, lines: bytes) -> None:
    """Like `append`, but a last line that a full disk cut short is ended first."""
    with open(path, "ab+", opener=open_private) as file:
        torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
        file.write(b"\n" + lines if torn else lines)


def replace(path: Path, data: bytes, mode: int = 0o600, sync: bool = True) -> None:
    """Give the path its new content whole or not at all. A hook cannot afford to `sync`, which waits for the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.handrail-tmp")
    try:
        with open(draft, "wb", opener=open_private) as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            if sync:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_or_empty(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[int]:
    """Hold a lock that ends with its holder. Without `wait`, raise BlockingIOError if it is taken."""
    with open(path, "ab", opener=open_private) as file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield file.fileno()


def within(path: str, folder: str) -> bool:
    """Is this the folder or something below it? Both are absolute and normalised."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")
