"""The journal itself: a file of entries for each day, and handoffs."""

import json
import os
import re
import time
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from handrail import files
from handrail.context import Context
from handrail.journal import places
from handrail.text import one_line, printable, short_id

MAX_BYTES = 1 << 20
_HANDOFF = re.compile(r"20.*-.*\.md")
_PLACE_TAG = re.compile(r"\.[0-9a-f]{8}\.md$")
_PROJECT_LINE = re.compile(r"^Project: (/.*)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,2})[ \t]+(.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def day_file(context: Context, day: str) -> Path:
    return context.config.record / "journal" / f"{day}.md"


def add_entry(context: Context, day: str, text: str) -> Path:
    path, place = day_file(context, day), places.name(context)
    when = time.strftime("%H:%M" if day == time.strftime("%Y-%m-%d") else "%Y-%m-%d %H:%M")
    session = f", session {short_id(context.session_id)}" if context.session_id else ""
    entry = f"\n## {when} {one_line(os.path.basename(place) or place)}{session}\n\n{_clean(context, text)}\n"
    with files.locked(context.state / "journal.lock"):
        files.append(path, (entry if path.exists() else f"# {day}\n{entry}").encode())
    return path


def write_handoff(context: Context, text: str) -> Path:
    """A new file each time. The line after its title names the project, and its name ends in a hash of that."""
    place = places.name(context)
    title, _, body = _clean(context, text).partition("\n")
    if title.startswith("##"):
        title, body = "# Handoff", f"{title}\n{body}"
    content = f"{title}\n\nProject: {_spelled(place)}\n\n{body.strip()}\n"
    slug = re.sub(r"\W+", "-", os.path.basename(place)).strip("-")[:40]
    path = _handoffs(context) / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{slug}{_tag(place)}"
    files.replace(path, content.encode())
    return path


def latest_handoff(context: Context) -> tuple[Path, str] | None:
    """The newest handoff that names this project or none."""
    place = places.name(context)
    for path in _newest_first(_handoffs(context), _tag(place)):
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_BYTES).strip()
        named = _PROJECT_LINE.search(text, text.find("\n") + 1)
        if text and (not named or named[1].rstrip() == _spelled(place)):
            return path, text
    return None


def needs_action(handoff: str) -> list[str]:
    """The lines of that section, without the blank ones."""
    lines, inside, fence = [], False, ""
    for line in handoff.split("\n"):
        if marker := _FENCE.match(line):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        if not fence and (heading := _HEADING.match(line)):
            inside = heading[2].lower().split(":")[0].split()[:2] == ["needs", "action"]
        elif inside and line.strip():
            lines.append(line.rstrip())
    return lines


def _newest_first(folder: Path, tag: str) -> Iterator[Path]:
    """By the date in the name, and within a day by the file's time."""
    names = filter(_HANDOFF.fullmatch, os.listdir(folder) if folder.is_dir() else ())
    ours = sorted((name for name in names if name.endswith(tag) or not _PLACE_TAG.search(name)), reverse=True)
    for _, of_day in groupby(ours, lambda name: name[:10]):
        yield from sorted(filter(Path.is_file, map(folder.joinpath, of_day)), key=os.path.getmtime, reverse=True)


def _handoffs(context: Context) -> Path:
    return context.config.record / "journal" / "handoffs"


def _spelled(place: str) -> str:
    return place if place.isprintable() and place == place.strip() else json.dumps(place)[1:]


def _tag(place: str) -> str:
    return f".{zlib.crc32(os.fsencode(place)):08x}.md"


def _clean(context: Context, text: str) -> str:
    return printable(context.redact("\n".join(text.splitlines()))).strip()
