"""Reading a transcript, one row at a time."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

from handrail.clients.transcripts.claude import ClaudeRows
from handrail.clients.transcripts.codex import CodexRows
from handrail.clients.transcripts.model import Asked, Entry, Part, Position, Relayed

MAX_ROW = 16 << 20
BEGINNING = Position()
_TAILS = (8 << 10, 128 << 10, 2 << 20, 2 * MAX_ROW)
_LONGEST_TURN = 2 << 20
_YEAR_3000 = 32_503_680_000


class Transcript:
    """The entries after `start`. Rows that are unknown, damaged, torn or over MAX_ROW are passed over."""

    def __init__(self, path: str, start: Position = BEGINNING) -> None:
        self.path = path
        self.start = start
        """Goes back to the beginning if the file no longer has a row boundary there."""
        self.end = start
        """Just after the last whole row, once every entry has been read."""

    def __iter__(self) -> Iterator[Entry]:
        with open(self.path, "rb", buffering=1 << 20) as file:
            file.seek(max(self.start.offset - 1, 0))
            if self.start.offset and not _passes_boundary(file):
                self.start = BEGINNING
            yield from self._entries(file, file.tell() if self.start.offset else 0)

    def last_activity(self) -> float | None:
        """When the conversation last moved with a person attending. Only the end of the file is read."""
        with open(self.path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            for tail in _TAILS:
                entries = [(entry.time, entry.attended) for entry in self._entries(file, max(size - tail, 0))]
                if attended := [time for time, is_attended in entries if is_attended]:
                    return max(attended)
                # An unattended end may follow an attended beginning.
                if tail >= size or (entries and not any(entry.attended for entry in islice(self._entries(file, 0), 1))):
                    break
        return None

    def last_turn(self) -> list[Part]:
        """What followed the last prompt, as far as the end of the file shows it. Nothing if there is no such file."""
        turn: list[Part] = []
        if os.path.isfile(self.path):
            with suppress(OSError), open(self.path, "rb") as file:
                for entry in self._entries(file, max(os.fstat(file.fileno()).st_size - _LONGEST_TURN, 0)):
                    if isinstance(entry.part, Asked | Relayed):
                        turn.clear()
                    else:
                        turn.append(entry.part)
        return turn

    def _entries(self, file: BinaryIO, offset: int) -> Iterator[Entry]:
        rows, number = _dialect(self.path, file), self.start.line
        if isinstance(rows, CodexRows):
            rows.follow(file.read(offset - file.seek(max(offset - _LONGEST_TURN, 0))))
        file.seek(offset)
        while line := file.readline(MAX_ROW):
            size, whole = len(line), line.endswith(b"\n")
            row = {} if size == MAX_ROW or rows.is_bookkeeping(line) else _parse(line)
            while len(line) == MAX_ROW and not whole:
                line = file.readline(MAX_ROW)
                size, whole = size + len(line), line.endswith(b"\n")
            if not (whole or row):
                break
            number, offset = number + 1, offset + size
            if time := _time(row):
                for part in rows.parts(row):
                    yield Entry(part, time, rows.cwd, rows.attended)
        self.end = Position(number, offset)


def _passes_boundary(file: BinaryIO) -> bool:
    """Step over the end of a row. The row may have been read before its newline was written."""
    return file.readline(3) in (b"\n", b"}", b"}\n", b"}\r\n")


def _dialect(path: str, file: BinaryIO) -> ClaudeRows | CodexRows:
    file.seek(0)
    first = file.readline(1 << 20)
    match _parse(first) if b'"session_meta"' in first else None:
        case {"type": "session_meta", "payload": dict(meta)}:
            return CodexRows(meta)
    return CodexRows({}) if os.path.basename(path).startswith("rollout-") else ClaudeRows()


def _parse(line: bytes) -> dict[str, Any]:
    try:
        row = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return row if isinstance(row, dict) else {}


def _time(row: dict[str, Any]) -> float | None:
    try:
        time = datetime.fromisoformat(row["timestamp"]).timestamp() if "timestamp" in row else 0
    except (ValueError, TypeError, OverflowError):
        return None
    return time if 0 < time < _YEAR_3000 else None
