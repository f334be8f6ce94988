"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re

ESCAPE = re.compile(r"""\\(?:([abefnrtv\\'"])|(0?[0-7]{1,3})|x([\da-fA-F]{1,2})|u([\da-fA-F]{1,4}))""", re.ASCII)
LETTERS = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))


def unescape(text: str) -> str:
    return ESCAPE.sub(_character, text)


def _character(match: re.Match[str]) -> str:
    letter, octal, byte, wide = match.groups()
    if letter:
        return LETTERS.get(letter, letter)
    code = int(octal, 8) if octal else int(byte or wide, 16)
    # No path can hold a NUL or a lone surrogate. A NUL that is printed separates names, as a line break does.
    return "\n" if code == 0 else "?" if 0xD800 <= code <= 0xDFFF else chr(code)
