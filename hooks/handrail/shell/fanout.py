"""Programs that run a command once for each of many names: xargs, parallel, `find -exec` and `fd -x`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handrail.shell import find
from handrail.shell.limits import MAX_REPEATS, MAX_TEXT
from handrail.shell.model import Word
from handrail.shell.options import split
from handrail.shell.values import PLACEHOLDER, Found, join, unknown

XARGS = "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars --process-slot-var"
PARALLEL = (
    "-a --arg-file -C --colsep -d --delimiter -I -j --jobs -P -L -n --max-args -N -S --sshlogin --joblog --results "
    "--delay --timeout --retries --halt --tagstring --workdir --env --load --memfree"
)
PROGRAMS = ("xargs", "parallel", *find.FINDERS)
PLAIN_NAMES = re.compile(r"""[^'"\\]*""")


class Run(NamedTuple):
    argv: Sequence[Word]
    item: Word
    """The name that this run is for, or a word that stands for them all."""
    is_code: bool = False
    appended: bool = False


def runs(program: str, args: Sequence[Word], cwd: Word | None, stdin: Word | None) -> Iterator[Run]:
    if program in find.FINDERS:
        search = find.search(args, cwd) if program == "find" else find.fd(args, cwd)
        return (Run(_fill(argv, PLACEHOLDER, search.matches), search.matches) for argv in search.commands)
    return _xargs(args, stdin) if program == "xargs" else _parallel(args, stdin)


def _xargs(args: Sequence[Word], stdin: Word | None) -> Iterator[Run]:
    options = split(args, XARGS, attached="-i -e -l", stop=True)
    argv = options.positionals
    if not argv or options.has("--help", "--version"):
        return
    if options.has("-a", "--arg-file", "-d", "--delimiter") and not isinstance(stdin, Found):
        stdin = None
    if options.has("-I", "-J", "-i", "--replace"):
        marker = options.value("-I", "-J", "-i", "--replace") or PLACEHOLDER
        yield from (Run(_fill(argv, marker, item), item) for item in _items(stdin, "\n"))
        return
    items = _items(stdin, None)
    for batch in [[item] for item in items] if options.value("-n", "--max-args") == "1" else [items]:
        yield Run([*argv, *batch], batch[0], appended=batch == [PLACEHOLDER])


def _parallel(args: Sequence[Word], stdin: Word | None) -> Iterator[Run]:
    options = split(args, PARALLEL, stop=True)
    if options.has("--help", "--version", "--dry-run", "--dryrun"):
        return
    words = options.positionals
    cut = next((index for index, word in enumerate(words) if word.startswith(":::")), len(words))
    argv, listed = words[:cut], words[cut + 1 :]
    if cut == len(words):
        items = _items(stdin, "\n")
    elif words[cut] == ":::" and ":::" not in listed and 0 < len(listed) <= MAX_REPEATS:
        items = list(listed)
    else:
        items = _items(None, None)
    marker = options.value("-I") or PLACEHOLDER
    if not any(marker in word for word in argv):
        argv = (*argv, Word(marker))
    yield from (Run([join(_fill(argv, marker, item), " ")], item, is_code=True) for item in items)


def _items(stdin: Word | None, separator: str | None) -> list[Word]:
    if isinstance(stdin, Found):
        return [stdin]
    if stdin is not None and PLAIN_NAMES.fullmatch(stdin) and (stdin.known or "(" not in stdin):
        names = [name.strip() for name in stdin.split(separator, MAX_REPEATS) if name.strip()]
        if 0 < len(names) <= MAX_REPEATS:
            return [Word(name, stdin.known, stdin.glob) for name in names]
    return [unknown(PLACEHOLDER)]


def _fill(argv: Sequence[Word], marker: str, item: Word) -> list[Word]:
    if sum(word.count(marker) for word in argv) * len(item) > MAX_TEXT // MAX_REPEATS:
        item = unknown(PLACEHOLDER)
    return [
        item
        if word == marker
        else Word(word.replace(marker, item), word.known and item.known, word.glob or item.glob)
        if marker in word
        else word
        for word in argv
    ]
