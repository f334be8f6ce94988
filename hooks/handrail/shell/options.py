"""Split a command's arguments into flags and positionals, as getopt does."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from handrail.shell.model import Word

Flag = tuple[str, Word | None]
_VARIABLE = r"\$\w+|\$\{[^}]+\}"


class Options(NamedTuple):
    flags: tuple[Flag, ...]
    """Each flag with its dashes and its value, in order. `-rf` gives `-r` and `-f`."""
    positionals: tuple[Word, ...]
    """Those after `--` too."""
    dashes: int | None = None
    """How many positionals come before `--`. None if there is no `--`."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.flags)

    def values(self, *names: str) -> list[Word]:
        return [value for name, value in self.flags if name in names and value is not None]

    def value(self, *names: str) -> Word | None:
        """The last value given, which is the one that most programs use."""
        values = self.values(*names)
        return values[-1] if values else None


def split(
    args: Sequence[Word],
    valued: str = "",
    *,
    attached: str = "",
    long: str = "",
    stop: bool = False,
    single_dash: bool = False,
) -> Options:
    """Split `args`. Lists of flags are separated by spaces: `split(command.args, "-C -c --git-dir", stop=True)`.

    valued: flags that take a value, as `-n 5`, `-n5`, `--lines 5` or `--lines=5`. Any long flag may use `=`.
    attached: short flags whose value is optional and never a separate word, as sed's `-i.bak`.
    long: long flags that may be abbreviated, so that `--recur` is reported as `--recursive`.
    stop: the first positional ends the flags, as for a wrapper or the options before a verb.
    single_dash: `-name` is one flag and not four, as in Go programs.
    """
    takes_value = _names(valued)
    flags: list[Flag] = []
    positionals: list[Word] = []
    rest = iter(args)
    for word in rest:
        if word == "--":
            return Options(tuple(flags), (*positionals, *rest), len(positionals))
        if len(word) < 2 or word[0] != "-":
            positionals.append(word)
            if stop:
                positionals.extend(rest)
        elif single_dash or word[1] == "-":
            flags.append(_long_flag(word, rest, takes_value, _names(long)))
        else:
            flags.extend(_short_flags(word, rest, takes_value, _names(attached)))
    return Options(tuple(flags), tuple(positionals))


def before_verb(args: Sequence[Word], valued: str) -> Options:
    """The flags up to the first positional. In `git $OPTS push`, the variable is taken to hold more of them."""
    options = split(args, valued, stop=True)
    flags, words = options.flags, options.positionals
    for _ in range(4):
        if not words or not is_variable(words[0]):
            break
        options = split(words[1:], valued, stop=True)
        if not options.positionals:
            break
        flags, words = flags + options.flags, options.positionals
    return Options(flags, words)


def is_variable(word: Word) -> bool:
    return not word.known and bool(re.fullmatch(_VARIABLE, word))


@cache
def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _long_flag(word: Word, rest: Iterator[Word], takes_value: frozenset[str], long: frozenset[str]) -> Flag:
    name, equals, value = word.partition("=")
    if name not in long and len(completions := [full for full in long if full.startswith(name)]) == 1:
        name = completions[0]
    if equals:
        return name, Word(value, word.known, word.glob)
    return name, next(rest, None) if name in takes_value else None


def _short_flags(
    word: Word, rest: Iterator[Word], takes_value: frozenset[str], attached: frozenset[str]
) -> Iterator[Flag]:
    for end, letter in enumerate(word[1:], 2):
        name = "-" + letter
        if name in takes_value or name in attached:
            if end < len(word):
                yield name, Word(word[end:], word.known, word.glob)
            else:
                yield name, next(rest, None) if name in takes_value else None
            return
        if not word.known and letter in "$`":
            return
        yield name, None
        # Prose that starts with a dash is no run of flags.
        if letter.isspace() or end > 64:
            return
