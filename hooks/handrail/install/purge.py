"""Removing the private environment and, on request, the state."""

import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import platformdirs

from handrail import files, switches
from handrail.config import Config
from handrail.install import backups, layout

_FILES = (
    *("state.db*", "state.lock", "drafts.lock", "journal.lock", layout.LOCK, "receipt.json", "errors.log*"),
    *(switches.file_for(Path(), feature).name for feature in (switches.ALL, *switches.FEATURES)),
    "projects",
)
_FOLDERS = ("snapshots", "stream", "drafts", "folded", "trees", "told", "trusted", "worker")


def doomed(config: Config) -> list[Path]:
    """The state, without the journal, config and backups, which share its folder on macOS."""
    if not config.state.is_dir():
        return []
    spared = [os.path.realpath(path) for path in (config.record, config.file, config.state / backups.FOLDER)]
    spared += [str(config.record.absolute()), str(config.file)]
    # A folder that the user chose may hold other things.
    all_ours = str(config.state) == platformdirs.user_state_dir("handrail") and config.record != config.state
    found = []
    for path in sorted(config.state.iterdir()):
        names = str(path), os.path.realpath(path)
        is_known = any(fnmatch(path.name, pattern) for pattern in (_FOLDERS if path.is_dir() else _FILES))
        if (all_ours or is_known) and not any(files.within(kept, name) for kept in spared for name in names):
            found.append(path)
    return found


def remove(paths: list[Path]) -> None:
    """Also remove each one's folder, if that is then empty."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
