"""Where the clients keep their transcripts."""

import glob
import os
from contextlib import suppress
from typing import NamedTuple

from handrail.clients.environment import claude_home, codex_home

_UUID_LENGTH = 36


class Found(NamedTuple):
    touched: float
    session_id: str
    path: str


def newest_first(enough: float = float("inf")) -> list[Found]:
    """The main conversations' transcripts. Once `enough` are found, older folders are not opened."""
    found: list[Found] = []
    for folder in _folders():
        if len(found) >= enough:
            break
        with suppress(OSError), os.scandir(folder) as files:
            for file in files:
                if file.name.endswith(".jsonl") and file.is_file():
                    found.append(Found(file.stat().st_mtime, _session_id(file.name), file.path))
    return sorted(found, reverse=True)


def _folders() -> list[str]:
    patterns = (claude_home(), "projects/*"), (codex_home(), "sessions/*/*/*")
    dated = []
    for home, pattern in patterns:
        for folder in glob.iglob(f"{glob.escape(str(home))}/{pattern}"):
            with suppress(OSError):
                dated.append((os.stat(folder).st_mtime, folder))
    return [folder for _, folder in sorted(dated, reverse=True)]


def _session_id(name: str) -> str:
    stem = name.removesuffix(".jsonl")
    return stem[-_UUID_LENGTH:] if stem.startswith("rollout-") else stem
