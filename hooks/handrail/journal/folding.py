"""Draft files, their front matter, and the fold mark that says how much of a session is journaled."""

import json
import os
import re
import time
import zlib
from contextlib import AbstractContextManager
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from handrail import files
from handrail.clients.transcripts.model import Position
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.text import tilde

# What YAML would read as a number, a truth value or a structure is quoted.
_PLAIN = re.compile(r"(?!(?:[\d._]+(?:e[+-]?\d+)?|true|false|null|nan|infinity)$)[\w/][\w./+-]*|[\dTZ:-]{20}", re.I)
_MAX_FIELDS = 30


class Mark(NamedTuple):
    position: Position = Position()
    wrapped_up: bool = False
    drafted_size: int = 0


def mark_of(context: Context, session_id: str) -> Mark:
    row = context.store.one("SELECT * FROM fold_marks WHERE session_id = ?", [session_id])
    return Mark(Position(row["line"], row["offset"]), bool(row["wrapped_up"]), row["drafted_size"]) if row else Mark()


def save_mark(context: Context, session_id: str, transcript: str, mark: Mark) -> None:
    row = session_id, transcript, *mark.position, mark.wrapped_up, mark.drafted_size, time.time()
    context.store.run("INSERT OR REPLACE INTO fold_marks VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def lock(context: Context) -> AbstractContextManager[int]:
    """Held while a draft is written or folded, so that a slow writer cannot bring back what was folded."""
    return files.locked(context.state / "drafts.lock")


def path_for(context: Context, session_id: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", session_id)[:100]
    if name != session_id:
        name += f"-{zlib.crc32(ascii(session_id).encode()):08x}"
    return context.state / "drafts" / f"{name}.md"


def waiting(context: Context) -> list[Path]:
    return sorted((context.state / "drafts").glob("*.md"))


def find(context: Context, name: str) -> Path:
    """A waiting draft, by its path, its file name or its session."""
    for path in (path_for(context, name), context.state / "drafts" / os.path.basename(name)):
        if path.suffix == ".md" and os.path.isfile(path):
            return path
    raise HandrailError(f"No draft {name} is waiting. `handrail draft --list` shows those that are.")


def front_matter(fields: dict[str, Any]) -> str:
    def spelled(value: Any) -> str:
        return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value)

    return "".join(["---\n", *(f"{key}: {spelled(value)}\n" for key, value in fields.items()), "---\n"])


def describe(path: Path) -> dict[str, Any]:
    """A draft's path and front matter."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = list(takewhile(lambda line: line != "---", map(str.strip, islice(file, 1, _MAX_FIELDS))))
    fields: dict[str, Any] = {}
    for key, _, value in (line.partition(": ") for line in lines):
        try:
            fields[key] = json.loads(value)
        except ValueError:
            fields[key] = value
    return fields | {"path": str(path)}


def fold(context: Context, name: str) -> Path:
    """Mark what a draft covers as journaled, and move it to `folded/`."""
    with lock(context):
        path = find(context, name)
        fields = describe(path)
        try:
            session_id, transcript, lines = (
                str(fields["session"]),
                str(fields["transcript"]),
                fields["transcript_lines"],
            )
            end = Position(int(str(lines).rpartition("-")[2]), int(fields["transcript_offset"]))
        except (KeyError, ValueError, TypeError) as error:
            remedy = f"Write it anew with `handrail draft {path.stem}`."
            raise HandrailError(f"The front matter of {tilde(path)} is damaged. {remedy}") from error
        wrapped_up = fields.get("wrapped_up_in_session") is True or session_id == context.session_id
        mark = mark_of(context, session_id)._replace(position=end, wrapped_up=wrapped_up)
        save_mark(context, session_id, transcript, mark)
        target = files.private_folder(context.state / "folded") / path.name
        if target.exists():
            target = target.with_suffix(f".{end.line}.md")
        path.replace(target)
        os.utime(target)  # it is kept for `store.keep_days` from now
        return target
