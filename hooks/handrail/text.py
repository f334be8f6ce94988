"""Stored or foreign text, made safe and short for a terminal or the model."""

import os
import re
import time

from handrail.files import within

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def printable(text: str) -> str:
    """Replace what a terminal would obey instead of showing. Newlines and tabs stay."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)] + "…"


def one_line(text: str, limit: int = 200) -> str:
    return shorten(printable(" ".join(text.split())), limit)


def duration(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= size), ("s", 1))
    return f"{int(max(seconds, 0) // size)} {unit}"


def ago(moment: float) -> str:
    return f"{duration(time.time() - moment)} ago"


def timestamp(moment: float) -> str:
    """ISO 8601 in UTC: the form of every time in `--json` output."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def short_id(name: str) -> str:
    """A session's or actor's name for display. Codex's ids begin with the time, so a UUID keeps its end."""
    return name[-8:] if len(name) == 36 and name.count("-") == 4 else one_line(name, 40)


def tilde(path: str | os.PathLike[str]) -> str:
    name, home = os.fspath(path), os.path.expanduser("~")
    return "~" + name[len(home) :] if home != "/" and within(name, home) else name
