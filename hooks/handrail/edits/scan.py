"""Find the security patterns in a text, or in what is new in it. Hooks and `handrail check` share this."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from handrail import globs
from handrail.config import Config
from handrail.edits import credentials, languages
from handrail.edits.patterns import PATTERNS, PROBLEMS, USUAL_IN_TESTS, Pattern

MAX_BYTES = 16 << 20
REACH = 600
"""How many characters one pattern may span."""
_QUOTES = ("'", '"', "`")
_ACCEPTED = (
    r"handrail: ?ignore|nosec\b|noqa:.*\bS\d{3}|nosemgrep|gitleaks:allow|allowlist secret"
    r"|eslint-disable.*(?:eval|no-new-func|no-danger|no-unsanitized|security/)"
)
_PIECE = r"""[(\[{]|[)\]}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|(?<![=+,])\n|;|\#[ ].*|[ ]//.*"""


@dataclass
class Finding:
    rule: str
    safer: str
    line: int
    _text: str = field(repr=False)
    start: int
    end: int

    @property
    def message(self) -> str:
        """It never quotes the file, which may hold a secret or text meant to steer the model."""
        return f"{PROBLEMS[self.rule]}. {self.safer}"

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The lines that it lies on, without their indentation."""
        return tuple(line.strip() for line in _around(self._text, self.start, self.end).split("\n"))

    @cached_property
    def key(self) -> tuple[str, str]:
        """What identifies it wherever it moves, and however a formatter wraps and quotes it."""
        return self.rule, re.sub(r"\W+", "", _statement(self._text, self.start, self.end))


class _Hit(NamedTuple):
    start: int
    end: int
    rule: str
    safer: str


def decode(content: bytes) -> str:
    """Empty for a binary file."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return _plain(content.decode("utf-16", "replace"))
    return "" if b"\0" in content[:8000] else _plain(content.decode("utf-8", "replace"))


def read(file: str) -> str:
    """Empty for anything but a readable text file of at most MAX_BYTES."""
    try:
        return decode(Path(file).read_bytes()) if os.path.isfile(file) and os.path.getsize(file) <= MAX_BYTES else ""
    except OSError:
        return ""


def covers(config: Config, path: str) -> bool:
    return not (ignored := config["security.ignore_paths"]) or not globs.matcher(*ignored)(path.lstrip("/"))


def whole(config: Config, path: str, text: str, start: int = 0, end: int | None = None) -> Iterator[Finding]:
    """The findings that begin between two offsets, in order. The path tells the language."""
    language, in_test, end = languages.of(path), languages.is_test(path), len(text) if end is None else end
    ignored = [*config["security.ignore_rules"], *(USUAL_IN_TESTS if in_test else ())]
    possible = {each for each in _patterns(language) if not each.later or any(word in text for word in each.later)}
    possible -= {each for each in possible if each.rule in ignored}
    wanted = ((hint, [each for each in patterns if each in possible]) for hint, patterns in _by_hint(language))
    done: Counter[str] = Counter()  # a line has one finding a rule, so each rule's search goes on from here
    hits = [_hits(hint, patterns, text, start, end, done) for hint, patterns in wanted if patterns]
    if "secret" not in ignored:
        bare = language in ("settings", "workflow", "shell")
        spans = credentials.find(text, start, end, guess=not in_test, bare=bare, resume=lambda: done["secret"])
        hits.append(_Hit(*span, "secret", credentials.SAFER) for span in spans)
    is_code, line, counted = languages.code_test(language, text), 1, 0
    for hit in heapq.merge(*hits):
        line, counted = line + text.count("\n", counted, hit.start), hit.start
        if hit.start >= done[hit.rule] and (hit.rule == "secret" or is_code(hit.start)):
            done[hit.rule] = text.find("\n", hit.start) + 1 or len(text)
            if not _is_accepted(text, hit):
                yield Finding(hit.rule, hit.safer, line, text, hit.start, hit.end)


def since(config: Config, path: str, before: str, text: str) -> Iterable[Finding]:
    """The findings that the earlier text lacked. Only the part that differs is searched."""
    if not (before := _plain(before)):
        return whole(config, path, text)
    same_start = _shared_start(before, text)
    same_end = _shared_start(before[same_start:][::-1], text[same_start:][::-1])
    start, kept = max(same_start - REACH, 0), max(same_end - REACH, 0)
    found = whole(config, path, text, start, len(text) - kept)
    if not (first := next(found, None)):
        return []
    if not (old := list(whole(config, path, before, start, len(before) - kept))):
        return chain([first], found)
    # Of two equal lines, the one outside the difference is the old one.
    differing_last = sorted(
        [first, *found], key=lambda each: each.end > same_start and each.start < len(text) - same_end
    )
    return _without(differing_last, old)


def inserted(config: Config, path: str, added: str, removed: str, text: str) -> Iterable[Finding]:
    """The findings that an edit brought, where only the lines that it added and removed are known."""
    added, removed = _plain(added), _plain(removed)
    if text.rstrip() == added.rstrip():
        return since(config, path, removed, text)
    keys = Counter(finding.key for finding in whole(config, path, added))
    hints = (word for each in _patterns(languages.of(path)) for word in (*each.hints, *each.later))
    if not keys and not any(hint in added for hint in hints):
        return []
    old = Counter(finding.key for finding in whole(config, path, removed))
    keys -= old
    lines = Counter(map(str.strip, added.split("\n"))) - Counter(map(str.strip, removed.split("\n")))
    block, new = text.find(added), []
    for finding in sorted(whole(config, path, text), key=lambda each: not 0 <= block <= each.start):
        line = next((line for line in finding.lines if len(line) > 3 and lines[line] > 0), None)
        if keys[finding.key] > 0 or (line and finding.key not in old):
            keys[finding.key] -= 1
            lines[line or ""] -= 1
            new.append(finding)
    return sorted(new, key=lambda finding: finding.line)


def new_to_all(config: Config, path: str, earlier: Sequence[str], text: str) -> list[Finding]:
    """The findings that none of several earlier versions had."""
    found = list(since(config, path, earlier[0] if earlier else "", text))
    for before in earlier[1:] if found else ():
        new = {(finding.line, finding.rule) for finding in since(config, path, before, text)}
        found = [finding for finding in found if (finding.line, finding.rule) in new]
    return found


def _without(found: list[Finding], old: list[Finding]) -> list[Finding]:
    """Each old finding cancels one: the same statement on the same lines if there is one, or else anywhere."""
    exact = Counter((finding.key, finding.lines) for finding in old)
    loose = Counter(finding.key for finding in old)
    changed, new = [], []
    for finding in found:
        if exact[finding.key, finding.lines] > 0:
            exact[finding.key, finding.lines] -= 1
            loose[finding.key] -= 1
        else:
            changed.append(finding)
    for finding in changed:
        loose[finding.key] -= 1
        if loose[finding.key] < 0:
            new.append(finding)
    return sorted(new, key=lambda finding: finding.line)


def _plain(text: str) -> str:
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).removeprefix("\ufeff")


def _shared_start(one: str, other: str) -> int:
    """The length of the common prefix, found by comparing slices, which is far quicker than characters."""
    length, size = 0, 1 << 14
    while size:
        piece = one[length : length + size]
        if len(piece) == size and other.startswith(piece, length):
            length += size
        else:
            size >>= 1
    return length


@cache
def _patterns(language: str) -> list[Pattern]:
    return [pattern for pattern in PATTERNS if language in pattern.languages.split()]


@cache
def _by_hint(language: str) -> list[tuple[str, list[Pattern]]]:
    hints = dict.fromkeys(hint for pattern in _patterns(language) for hint in pattern.hints)
    return [(hint, [pattern for pattern in _patterns(language) if hint in pattern.hints]) for hint in hints]


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.VERBOSE | re.DOTALL)


def _hits(hint: str, patterns: list[Pattern], text: str, start: int, end: int, done: Counter[str]) -> Iterator[_Hit]:
    at = resume = start - 1
    while (at := text.find(hint, max(at, resume) + 1, end)) >= 0:
        quoted = text[max(at - 60, 0) : at].rstrip().endswith(_QUOTES)
        for pattern in patterns:
            begin = at
            if pattern.lead:
                if not (lead := quoted and _compiled(pattern.lead + r"\Z").search(text, max(at - 70, 0), at)):
                    continue
                begin = lead.start()
            match = _compiled(pattern.expression).match(text, begin, begin + REACH)
            if match and not (pattern.unless and _compiled(pattern.unless).search(_statement(text, *match.span()))):
                yield _Hit(*match.span(), pattern.rule, pattern.safer)
                resume = min(done[each.rule] for each in patterns) - 1


def _statement(text: str, start: int, end: int) -> str:
    """From the match to where its brackets have closed and its line ends."""
    depth = 0
    for piece in re.compile(_PIECE).finditer(text, start, start + REACH):
        mark = piece[0][0]
        depth += (mark in "([{") - (mark in ")]}")
        if piece.start() >= end and (depth < 0 or (depth == 0 and mark in "\n;# ")):
            return text[start : piece.start()]
    return text[start : start + REACH]


def _around(text: str, start: int, end: int) -> str:
    """The whole lines of a span, within reach."""
    first, last = max(start - REACH, 0), text.find("\n", end, end + REACH)
    return text[text.rfind("\n", first, start) + 1 or first : last if last >= 0 else end + REACH]


def _is_accepted(text: str, hit: _Hit) -> bool:
    """A comment on the statement, or on a line of its own just above, says that someone has looked at it."""
    end = hit.start + len(_statement(text, hit.start, hit.end))
    above = "".join(text[max(hit.start - REACH, 0) : hit.start].rsplit("\n", 2)[-2:-1]).strip()
    comment = above if above.startswith(("#", "//", "/*", "{/*", "<!--")) else ""
    return bool(re.search(_ACCEPTED, f"{comment}\n{_around(text, hit.start, end)}"))
