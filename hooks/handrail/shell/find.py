"""Read a `find` command line."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from handrail.shell.model import Word
from handrail.shell.values import PLACEHOLDER, Found, resolve

RUNS = frozenset(("-exec", "-execdir", "-ok", "-okdir"))
SAVES = frozenset(("-fprint", "-fprint0", "-fprintf", "-fls"))
# With only these, every file below the roots is hit.
BROAD = frozenset(
    ("-type", "-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-follow", "-print", "-print0", "-ls", "-delete")
)


class Search(NamedTuple):
    matches: Found
    deletes: bool
    commands: list[list[Word]]
    """Those of `-exec` and its relatives, with `{}` as it was written."""
    saves: list[Word]
    printed: Found | None


def found(roots: Sequence[Word], selective: bool) -> Found:
    word = Found(PLACEHOLDER, known=False)
    word.roots, word.selective = roots, selective
    return word


def search(args: Sequence[Word], cwd: Word | None) -> Search:
    start = sum(1 for _ in takewhile(lambda word: word in ("-H", "-L", "-P", "-E", "-x", "-s", "-d", "--"), args))
    roots = list(takewhile(lambda word: not word.startswith("-") and word not in ("(", "!"), args[start:]))
    rest = iter(args[start + len(roots) :])
    tests: set[str] = set()
    commands, saves = [], []
    selective = False
    for word in rest:
        if word in RUNS:
            command: list[Word] = []
            for argument in rest:
                if argument == ";" or (argument == "+" and command[-1:] == [PLACEHOLDER]):
                    break
                command.append(argument)
            commands.append(command)
        elif word in SAVES:
            saves.append(next(rest, Word("")))
        elif word in ("-name", "-iname", "-type"):
            selective |= next(rest, "") not in ("*", "f", "d") and "-delete" not in tests
        elif word.startswith("-"):
            # What comes after `-delete` no longer narrows it.
            selective |= word not in BROAD and "-delete" not in tests
            tests.add(word)
    matches = found([resolve(root, cwd) if cwd else root for root in roots or [Word(".")]], selective)
    lists_names = not commands and tests.isdisjoint(("-printf", "-ls"))
    return Search(matches, "-delete" in tests, commands, saves, matches if lists_names else None)
