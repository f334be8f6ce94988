"""Claimed paths and globs, and whether two of them can name the same file.

`*`, `?` and `**` are the only wildcards. Brackets are common in the names of web routes, and stand for themselves.
"""

import os
from collections.abc import Callable, Sequence
from itertools import takewhile

from handrail.errors import HandrailError
from handrail.project import Project
from handrail.text import printable

MAX_LENGTH = 1000


def from_argument(text: str, cwd: str, project: Project) -> str:
    """A path or glob as typed, from the project root. As in .gitignore, `*.py` reaches every depth."""
    if not text or len(text) > MAX_LENGTH or printable(text) != text:
        raise HandrailError(f"{text[:60]!r} is not a path of 1 to {MAX_LENGTH:,} printable characters.")
    full = os.path.join(cwd, f"**/{text}" if is_glob(text) and "/" not in text else os.path.expanduser(text))
    relative = project.relative(os.path.realpath(full))
    if relative is None:
        raise HandrailError(f"{text} is outside the project {project.root}. Claim it from its own project.")
    if relative == ".":
        return "**"
    if relative.rpartition("/")[2] == "*":
        return relative + "*"
    return f"{relative}/**" if text.endswith("/") or os.path.isdir(full) else relative


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def stem(pattern: str) -> str:
    return "/".join(takewhile(lambda part: not is_glob(part), pattern.split("/")))


def overlap(one: str, other: str) -> bool:
    if _leads_to(one, other) or _leads_to(other, one):
        return True
    return (is_glob(one) or is_glob(other)) and _meet(one.split("/"), other.split("/"), "**", _names_meet)


def covers(outer: str, inner: str) -> bool:
    """Every file of `inner` is one of `outer`. For two unlike globs the answer may be a cautious no."""
    if not is_glob(inner):
        return overlap(outer, inner) and not outer.startswith(inner + "/")
    return outer == "**" or _leads_to(outer.removesuffix("/**"), inner) or outer == inner


def _leads_to(path: str, other: str) -> bool:
    """A plain path may be, or become, a folder."""
    return not is_glob(path) and f"{other}/".startswith(f"{path}/")


def _names_meet(one: str, other: str) -> bool:
    return _meet(one, other, "*", lambda a, b: a == b or "?" in (a, b))


def _meet(one: Sequence[str], other: Sequence[str], star: str, alike: Callable[[str, str], bool]) -> bool:
    """Is there a sequence that both match, where `star` stands for any run of items?"""
    reached, waiting = set(), [(0, 0)]
    while waiting:
        if (place := waiting.pop()) in reached:
            continue
        reached.add(place)
        i, j = place
        a, b = one[i] if i < len(one) else None, other[j] if j < len(other) else None
        if star in (a, b):
            waiting += [(i + 1, j)] * (a is not None) + [(i, j + 1)] * (b is not None)
        elif a is not None and b is not None and alike(a, b):
            waiting.append((i + 1, j + 1))
    return (len(one), len(other)) in reached
