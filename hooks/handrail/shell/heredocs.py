"""Lift a heredoc's body out of the text."""

import re

from handrail.shell.scanner import Scanner
from handrail.shell.syntax import Redirect, Text

LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


def fill(redirect: Redirect, scanner: Scanner, in_substitution: bool) -> None:
    """Replace the redirect's delimiter with the body that starts at the scanner's position."""
    delimiter = "".join(part.text if isinstance(part, Text) else part.source for part in redirect.target)
    quoted = any(part.quoted for part in redirect.target)
    indented = redirect.operator == "<<-"
    scanner.budget.spend(40 + len(delimiter))
    # Inside `$(...)`, bash also accepts the closing bracket on the delimiter's line.
    after = r"(?:\n|\Z|(?=[ \t]*\)))" if in_substitution else r"(?:\n|\Z)"
    body = _body(scanner, re.compile(("(?m)^\t*" if indented else "(?m)^") + re.escape(delimiter) + after), quoted)
    if indented:
        body = LEADING_TABS.sub("", body)
    redirect.target = (Text(body, True),) if quoted else scanner.heredoc(body)


def _body(scanner: Scanner, terminator: re.Pattern[str], quoted: bool) -> str:
    text, start = scanner.text, scanner.position
    for match in terminator.finditer(text, start):
        body = text[start : match.start()]
        scanner.budget.spend(characters=len(body))
        if quoted or not _is_continued(body[:-1]):
            scanner.position = match.end()
            return body
    scanner.position = len(text)
    return text[start:]


def _is_continued(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1
