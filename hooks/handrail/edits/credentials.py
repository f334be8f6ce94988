"""Where a text holds a hard-coded secret."""

import heapq
import re
import string
from collections.abc import Callable, Iterator
from functools import cache

from handrail.redact import VENDOR_TOKENS

Resume = Callable[[], int]
"""The offset before which nothing more is wanted."""

SAFER = "Read it from the environment or a secret store, and replace it if it is real."
_REACH = 300
_SHORTEST_TOKEN = 20
_LONGEST_PREFIX = 60
_TOKEN_BYTES = bytes(chr(byte) in string.ascii_letters + string.digits + "_-" for byte in range(256))

_PRIVATE_KEY = r"""-----BEGIN[A-Z0-9 ]{1,30}PRIVATE[ ]KEY[A-Z ]{0,10}-----(?:[\s"'+,]|\\[rn])*+
    (?:[\w-]+:[ ].*\s+)*+ (?P<value>[A-Za-z0-9+/]{40,})"""
_IN_URL = r"""://[^\s/:@"']{0,100}:(?P<value>[^\s/@"']{6,100})@
    (?!localhost|127\.|(?:[\w-]+\.)*(?:example|test|invalid)\b) [\w-]+\.\w"""
_NAME = r"(?i: passw(?:or)?d | secret(?:[_-]?key)? | token | (?<=api|ess)key | (?<=(?:api|ess)[_-])key )"
_QUOTED = rf"""{_NAME} ["']?\]? (?::[ ]?(?:str|string))? [ \t]* (?::=|=>|[=:]) [ \t]* b?
    (?P<quote>["']) (?P<value>[^\s"'\\]{{7,200}}) (?P=quote)"""
_BARE = rf"""(?m) {_NAME} [ \t]*[=:][ \t]* (?P<value>[^\s"'\\*&!(]\S{{6,200}}) [ \t]*(?:\#.*)?$"""
_NAME_HINTS = ("passw(?:or)?d", "secret(?:[_-]?key)?", "token", "key")
_GIVEN = r"""["']?\]? (?::[ ]?str(?:ing)?)? [ \t]*+ [=:][=>]? [ \t]*+ (?:b?["'])? [^\s0-9]{0,200}+ [0-9]"""
_URL_HINT = r"://[^\s/:@]{0,100}+:"
_STAND_IN = r"""(?i) example|sample|dummy|fake|placeholder|change[_-]?(?:me|this)|your[_-]|redacted|xxxx|\*\*\*|\.\.\.
    | ^hunter2$ | ^[$%<{\[/~.] | \$[{(] | \{\w*\} | \{\{ | %[s(] | ://"""
# Words joined by punctuation name a secret; they are not one.
_WORDS = r"(?: (?:[A-Za-z]+[0-9]{0,3}|[0-9]+)[-_./:]+ )+ (?:[A-Za-z]+[0-9]{0,3}|[0-9]+)"


def find(text: str, start: int, end: int, *, guess: bool, bare: bool, resume: Resume) -> Iterator[tuple[int, int]]:
    """The spans of secrets, in order. `guess` adds those known by name or place alone; `bare`, unquoted ones."""
    lower = text[start:end].encode("ascii", "replace").lower()
    keys = _matches(text, start, lower, "-----begin[ ]", _PRIVATE_KEY, resume)
    found = [_vendor_tokens(text, start, lower, resume), (match.span() for match in keys)]
    if guess:
        forms = (_QUOTED, _BARE) if bare else (_QUOTED,)
        places = [(_URL_HINT, _IN_URL), *((name + _GIVEN, form) for name in _NAME_HINTS for form in forms)]
        for hint, expression in places:
            matches = _matches(text, start, lower, hint, expression, resume)
            found.append(match.span() for match in matches if _is_credible(match))
    return heapq.merge(*found)


@cache
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.VERBOSE)


def _vendor_tokens(text: str, start: int, lower: bytes, resume: Resume) -> Iterator[tuple[int, int]]:
    """Every token has a long unbroken part. Finding those first is many times as fast as the expression alone."""
    shape, run, end = lower.translate(_TOKEN_BYTES) + b"\0", b"\1" * _SHORTEST_TOKEN, 0
    if run not in shape:
        return
    # With a character class in front, the search skips from word to word.
    alone, after_break = _compiled(VENDOR_TOKENS), _compiled(f"[^A-Za-z0-9_-]{VENDOR_TOKENS.removeprefix('(?x)')}")
    while (at := shape.find(run, max(end, resume() - start))) >= 0:
        end, match = shape.find(0, at), alone.match(text, start + at)
        if not match and at and lower[at - 1] in b".:/":  # the long part may follow a short one
            word = start + max(at - _LONGEST_PREFIX, lower.rfind(b" ", max(at - _LONGEST_PREFIX, 0), at), 0)
            match = after_break.search(text, word, start + end) or (alone.match(text, 0, end) if word == 0 else None)
        if match and len(set(match[0][-16:])) > 3 and "xxxx" not in match[0].lower():
            yield match.start() + (match.re is after_break), match.end()


def _matches(
    text: str, start: int, lower: bytes, hint: str, expression: str, resume: Resume
) -> Iterator[re.Match[str]]:
    """The hint is for the text in lower case. It begins with plain text, for which a search is quick."""
    search, at = re.compile(hint.encode(), re.VERBOSE).search, -1
    while likely := search(lower, max(at + 1, resume() - start)):
        at = likely.start()
        if match := _compiled(expression).match(text, start + at, start + at + _REACH):
            yield match


def _is_credible(match: re.Match[str]) -> bool:
    value, is_password = match["value"], match[0].lower().startswith(("passw", "://"))
    mixed = value.isascii() and re.search("[A-Za-z]", value) and re.search("[0-9]", value)
    if not mixed or _compiled(_STAND_IN).search(value):
        return False
    return is_password or (len(value) >= 12 and not _compiled(_WORDS).fullmatch(value))
