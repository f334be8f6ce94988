"""Brace expansion: `a{b,c}` and `{1..3}`."""

import re
from itertools import pairwise

from handrail.shell.limits import MAX_REPEATS, Budget
from handrail.shell.syntax import Part, Parts, Text, Variable

PUNCTUATION = re.compile(r"([{},])")
SEQUENCE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:\.\.-?(\d{1,18}))?|([A-Za-z])\.\.([A-Za-z])", re.ASCII)
OPEN, COMMA, CLOSE = (Text(mark, False) for mark in "{,}")


def expand(word: Parts, budget: Budget) -> list[Parts]:
    tokens: list[Part] = []
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            pieces = PUNCTUATION.split(part.text)
            budget.spend(len(pieces))
            tokens += [Text(piece, False) for piece in pieces if piece]
        else:
            tokens.append(part)
    words, pending = [], [tuple(tokens)]
    while pending:
        word = pending.pop()
        if group := _first_group(word, budget):
            start, end, choices = group
            budget.spend(len(choices) * (1 + len(word) // 4))
            pending += [word[:start] + choice + word[end + 1 :] for choice in reversed(choices)]
        else:
            words.append(_rejoin(word))
    return words


def _first_group(word: Parts, budget: Budget) -> tuple[int, int, list[Parts]] | None:
    budget.spend(len(word) // 4)
    first = None
    opened: list[list[int]] = []
    for index, token in enumerate(word):
        if token == OPEN:
            opened.append([index])
        elif token == COMMA and opened:
            opened[-1].append(index)
        elif token == CLOSE and opened:
            marks = [*opened.pop(), index]
            if len(marks) > 2 or (index == marks[0] + 2 and _sequence(word[index - 1])):
                first = marks
            if first and not opened:
                break
    if first is None:
        return None
    choices = [word[start + 1 : end] for start, end in pairwise(first)]
    sequence = _sequence(word[first[0] + 1]) if len(choices) == 1 else None
    return first[0], first[-1], _count(sequence) if sequence else choices


def _sequence(part: Part) -> re.Match[str] | None:
    return SEQUENCE.fullmatch(part.text) if isinstance(part, Text) and not part.quoted else None


def _count(sequence: re.Match[str]) -> list[Parts]:
    first, last, step, first_letter, last_letter = sequence.groups()
    start, end = (int(first), int(last)) if first else (ord(first_letter), ord(last_letter))
    direction = 1 if start <= end else -1
    numbers = range(start, end + direction, direction * (int(step or 1) or 1))
    if len(numbers) > MAX_REPEATS:
        return [(Variable("{" + sequence[0] + "}", True),)]
    width = max(len(first), len(last)) if first and len(first) > 1 and first[0] == "0" else 0
    return [(Text(str(number).zfill(width) if first else chr(number), False),) for number in numbers]


def _rejoin(word: Parts) -> Parts:
    parts: list[Part] = []
    for part in word:
        if isinstance(part, Text) and parts and isinstance(last := parts[-1], Text) and last.quoted == part.quoted:
            parts[-1] = Text(last.text + part.text, part.quoted)
        else:
            parts.append(part)
    return tuple(parts)
