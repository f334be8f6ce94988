"""The form of a built-in rule."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from handrail.gate.calls import Call
from handrail.shell.options import is_variable


class Rule(NamedTuple):
    """Every part that is given must fit. Lists of programs and flags are separated by spaces."""

    programs: str
    verbs: str = ""
    """The leading words, such as `rm, volume rm|prune`. `*` is a wildcard in a word, and `...` skips any words."""
    flags: str = ""
    """One of these must be there."""
    unless: str = ""
    """With one of these, the command only reads or rehearses."""
    test: Callable[[Call], object] | None = None
    hands_on: bool = False
    """What follows its first operand is another program's, so `--help` there is no request for help."""
    why: str = ""
    """In place of its family's reason."""

    def fits(self, call: Call) -> bool:
        if (self.flags and not call.has(self.flags)) or (self.unless and call.has(self.unless)):
            return False
        return self._verbs(call) is not None and (self.test is None or bool(self.test(call)))

    def holds(self, call: Call) -> bool:
        return self.fits(call) and not call.only_shows(self._verbs(call) if self.hands_on else None)

    def excuses(self, call: Call) -> bool:
        return call.has(self.unless) and self._replace(unless="").fits(call)

    def _verbs(self, call: Call) -> int | None:
        """How many words the verb that fits has."""
        words = call.words
        # In `kubectl $NAMESPACE delete`, the variable holds flags.
        for skip in range(1 + sum(1 for _ in takewhile(is_variable, words[:4]))):
            for phrase in _phrases(self.verbs):
                if _leads(phrase, words[skip:]):
                    return skip + len(phrase)
        return None


def index(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    by_program: dict[str, list[Rule]] = {}
    for rule in rules:
        for program in rule.programs.split():
            by_program.setdefault(program, []).append(rule)
    return by_program


@cache
def _phrases(verbs: str) -> list[list[list[str]]]:
    return [[word.split("|") for word in phrase.split()] for phrase in verbs.split(",")]


def _leads(phrase: list[list[str]], words: Sequence[str]) -> bool:
    for at, choices in enumerate(phrase):
        if choices == ["..."]:
            rest = phrase[at + 1 :]
            return any(_leads(rest, words[start : start + len(rest)]) for start in range(at, len(words)))
        if at >= len(words) or not _one_of(words[at], choices):
            return False
    return True


def _one_of(word: str, choices: list[str]) -> bool:
    return word in choices or any("*" in choice and fnmatchcase(word, choice) for choice in choices)
