"""Copies of a settings file from before each change, named `<name>.bak.<YYYYmmddHHMMSS>`."""

import glob
import os
import zlib
from datetime import datetime, timedelta
from pathlib import Path

from handrail import files

FOLDER = "backups"
_STAMP = "%Y%m%d%H%M%S"


def listed(state: Path, target: Path) -> list[Path]:
    """Oldest first."""
    return sorted(_folder(state, target).glob(f"{glob.escape(target.name)}.bak.{'[0-9]' * 14}"))


def save(state: Path, target: Path, content: bytes, keep: int) -> Path:
    earlier, moment = listed(state, target), datetime.now()
    if earlier:  # names stay unique and in order within a second, and when the clock goes back
        moment = max(moment, datetime.strptime(earlier[-1].suffix[1:], _STAMP) + timedelta(seconds=1))
    if not _mark(state, target).exists():
        files.replace(_mark(state, target), os.fsencode(target))
    backup = _folder(state, target) / f"{target.name}.bak.{moment:{_STAMP}}"
    files.replace(backup, content)
    for old in [*earlier, backup][1 : -max(keep, 1)]:
        old.unlink()
    return backup


def _mark(state: Path, target: Path) -> Path:
    return state / FOLDER / f".{target.name}.source"


def _folder(state: Path, target: Path) -> Path:
    """A second file of the same name gets a folder of its own, so that neither prunes the other's."""
    source = os.fsencode(target)
    first = files.read_or_empty(_mark(state, target)) in (b"", source)
    return state / FOLDER if first else state / FOLDER / f"{zlib.crc32(source):08x}"
