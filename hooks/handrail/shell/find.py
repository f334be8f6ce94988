"""Read the command lines of `find`, `fd` and `ls`."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from handrail.shell.model import Word
from handrail.shell.options import split
from handrail.shell.values import PLACEHOLDER, Found, resolve

RUNS = frozenset(("-exec", "-execdir", "-ok", "-okdir"))
SAVES = frozenset(("-fprint", "-fprint0", "-fprintf", "-fls"))
# With only these, every file below the roots is hit.
BROAD = frozenset(
    ("-type", "-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-follow", "-print", "-print0", "-ls", "-delete")
)
FINDERS = ("find", "fd", "fdfind")
FD_RUNS = ("-x", "--exec", "-X", "--exec-batch")
FD_FILTERS = "-e --extension -E --exclude -S --size -o --owner --changed-within --changed-before --newer --older"
FD_VALUED = FD_FILTERS + " -t --type -d --max-depth --min-depth --exact-depth -j --threads -c --color --search-path"


class Search(NamedTuple):
    matches: Found
    deletes: bool
    commands: list[list[Word]]
    """Those of `-exec` and its relatives, with `{}` as it was written."""
    saves: list[Word]
    printed: Found | None


def found(roots: Sequence[Word], selective: bool, names: Sequence[str] = (), descends: bool = True) -> Found:
    word = Found(PLACEHOLDER, known=False)
    word.roots, word.selective, word.names, word.descends = roots, selective, names, descends
    return word


def search(args: Sequence[Word], cwd: Word | None) -> Search:
    start = sum(1 for _ in takewhile(lambda word: word in ("-H", "-L", "-P", "-E", "-x", "-s", "-d", "--"), args))
    roots = list(takewhile(lambda word: not word.startswith("-") and word not in ("(", "!"), args[start:]))
    rest = iter(args[start + len(roots) :])
    tests: list[tuple[str, str]] = []
    commands, saves = [], []
    for word in rest:
        if word in RUNS:
            commands.append(_command(rest))
        elif word in SAVES:
            saves.append(next(rest, Word("")))
        elif word.startswith(("-", "!")):
            tests.append((word, next(rest, "") if word in ("-name", "-iname", "-type") else ""))
    used = {test for test, _ in tests}
    roots = [resolve(root, cwd) if cwd else root for root in roots or [Word(".")]]
    matches = found(roots, _is_selective(tests, "-delete" in used), _names(tests, used))
    lists_names = not commands and used.isdisjoint(("-printf", "-ls"))
    return Search(
        matches, "-delete" in used, [argv for argv in commands if argv], saves, matches if lists_names else None
    )


def fd(args: Sequence[Word], cwd: Word | None) -> Search:
    """All that follows `-x`, up to a `;`, is the command. It gets the name last, unless it says where."""
    rest = iter(args)
    own = list(takewhile(lambda word: word not in FD_RUNS, rest))
    command = list(takewhile(lambda word: word != ";", rest))
    options = split([*own, *rest], FD_VALUED)
    pattern, *roots = options.positionals or (Word(""),)
    roots = [resolve(root, cwd) for root in [*roots, *options.values("--search-path")] or [Word(".")]]
    matches = found(roots, pattern not in ("", ".") or options.has(*FD_FILTERS.split()))
    if command and not any("{" in word for word in command):
        command.append(Word(PLACEHOLDER))
    return Search(matches, False, [command] if command else [], [], None if command else matches)


def listed(args: Sequence[Word], cwd: Word | None) -> Found | None:
    """What `ls` prints, where those are paths. Of a folder that it is given, it prints bare names."""
    options = split(args)
    paths = options.positionals or (Word("*", glob=True),)
    if options.has("-l", "-R", "-I") or not (options.has("-d") or all(path.glob for path in paths)):
        return None
    return found([resolve(path, cwd) for path in paths], selective=False, descends=False)


def _command(rest: Iterator[Word]) -> list[Word]:
    command: list[Word] = []
    for word in rest:
        if word == ";" or (word == "+" and command[-1:] == [PLACEHOLDER]):
            break
        command.append(word)
    return command


def _is_selective(tests: list[tuple[str, str]], deletes: bool) -> bool:
    """What comes after `-delete` no longer narrows it, and it removes a folder only if that is empty."""
    everything = ("*", "f") if deletes else ("*", "f", "d")
    before = takewhile(lambda test: test[0] != "-delete", tests)
    return any(value not in everything if value else test not in BROAD for test, value in before)


def _names(tests: list[tuple[str, str]], used: set[str]) -> list[str]:
    """The plain names that it looks for, if nothing else narrows the search."""
    if not used <= BROAD | {"-name", "-prune" if "-prune" in used else "-o"} or "-mindepth" in used:
        return []
    return [name for test, name in tests if test == "-name" and not any(mark in name for mark in "*?[$/")]
