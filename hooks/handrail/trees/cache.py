"""What earlier scans learnt of one repository's files, so that a scan reads only what has changed.

A base is every file's record, beside a git index of the same, against which git finds changes quickly. It is never
altered, only replaced, so readers need no lock. Files that differ from it are remembered in `recent`.
"""

import hashlib
import marshal
import os
import struct
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail import files
from handrail.trees.records import Record

RECENT = "recent"


def newest(folder: Path) -> Path | None:
    return max(folder.glob("*.base"), default=None)


def index_of(base: Path) -> Path:
    return base.with_suffix(".index")


def load(path: Path | None) -> Any:
    """None if the file is missing or damaged."""
    data = memoryview(files.read_or_empty(path) if path else b"")
    return marshal.loads(data[4:]) if len(data) > 4 and data[:4] == zlib.crc32(data[4:]).to_bytes(4) else None


def save(path: Path, value: Any) -> None:
    data = marshal.dumps(value, 2)
    files.replace(path, zlib.crc32(data).to_bytes(4) + data, sync=False)


def save_base(folder: Path, records: dict[bytes, Record], summary: Any) -> None:
    older = [*folder.glob("*.base"), *folder.glob("*.index"), folder / RECENT]
    base = folder / f"{time.time_ns():020}-{os.urandom(4).hex()}.base"
    files.replace(index_of(base), _index(records), sync=False)
    save(base, (records, summary))
    for path in older:
        with suppress(FileNotFoundError):
            path.unlink()


def _index(records: dict[bytes, Record]) -> bytes:
    """Version 2 of gitformat-index(5)."""
    entries = [
        b"%s%s%s%s" % (records[name], min(len(name), 0xFFF).to_bytes(2), name, bytes(8 - (62 + len(name)) % 8))
        for name in sorted(records)
    ]
    data = struct.pack(">4sII", b"DIRC", 2, len(entries)) + b"".join(entries)
    return data + hashlib.sha1(data, usedforsecurity=False).digest()


def key_of(*names: object) -> str:
    return hashlib.sha256(ascii(tuple(map(str, names))).encode()).hexdigest()[:16]
