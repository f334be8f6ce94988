"""Match a parsed command against a pattern from config, such as `npm run test*` or `git push --force`."""

import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from handrail.shell.model import Command, Word
from handrail.shell.options import split
from handrail.shell.unwrap import unwrap
from handrail.shell.wrappers import VERBS

# Flags that take a value and may come before a verb. For other programs, a word after a flag may be either.
BEFORE_VERB = {
    "git": VERBS["git"],
    "make": "-C -f -I -o -W --directory --file --makefile --include-dir",
    "npm": "-C -w --prefix --workspace --registry --loglevel --userconfig --cache",
    "pnpm": "-C -F --dir --filter --reporter --loglevel --workspace-concurrency",
    "yarn": "--cwd --registry --cache-folder",
    "bun": "-c -F --cwd --config --filter --env-file",
    "cargo": "-C -Z --color --config",
    "go": "-C",
    "ruff": "--config",
}


def matches(command: Command, pattern: str) -> bool:
    """The first word is the program, other plain words are its leading positionals, and `-x` words are flags."""
    program = _program(pattern)
    if not _same(command.program, program):
        return program in command.wrappers and _matches_inside(command, pattern)
    verbs, flags = _compile(pattern)
    return _leads(command, verbs) and all(_has_flag(command.args, flag) for flag in flags)


@lru_cache(maxsize=1024)
def _program(pattern: str) -> str:
    """Apart from the rest, because most patterns fail here and need never be compiled."""
    return pattern.lstrip().partition(" ")[0].strip("'\"").rpartition("/")[2]


def _matches_inside(command: Command, pattern: str) -> bool:
    """For a pattern that names a wrapper: `uv run pytest`, `ssh web* rm`, or `sudo` alone."""
    program, args = _program(pattern), _words(pattern)[1:]
    # A pattern may stop short of the wrapper's operand or command, and then means any.
    attempts = ([Word(word) for word in args + ["*"] * missing] for missing in range(3))
    inner = next(filter(None, (unwrap(program, words, {}, None) for words in attempts)), None)
    if inner is None:
        return not args
    if inner.hop and inner.hop.target and not any(_same(hop.target or "", inner.hop.target) for hop in command.hops):
        return False
    return matches(command, inner.code or shlex.join(inner.argv))


def _words(pattern: str) -> list[str]:
    try:
        return shlex.split(pattern)
    except ValueError:
        return pattern.split()


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> tuple[list[str], list[str]]:
    words = _words(pattern)[1:]
    return [word for word in words if word[:1] != "-"], [word for word in words if word[:1] == "-" and word != "--"]


def _same(word: str, wanted: str) -> bool:
    return word == wanted or (("*" in wanted or "?" in wanted or "[" in wanted) and fnmatchcase(word, wanted))


def _leads(command: Command, verbs: list[str]) -> bool:
    valued = BEFORE_VERB.get(command.program)
    found = 0
    flag = ""
    for word in command.args:
        if found == len(verbs):
            break
        previous, flag = flag, word if word.startswith("-") and "=" not in word else ""
        if word.startswith("-") or (valued and previous in valued.split()):
            continue
        if _same(word, verbs[found]):
            found += 1
        elif not (word.startswith("+") or (previous and (valued is None or found or word.isdigit()))):
            return False
    return found == len(verbs)


def _has_flag(args: Sequence[Word], wanted: str) -> bool:
    if "--" in args:
        args = args[: args.index("--")]
    if any(_same(word, wanted) or _same(word.partition("=")[0], wanted) for word in args):
        return True
    options = split(args)
    return wanted[1:].isalpha() and len(wanted) <= 4 and all(options.has("-" + letter) for letter in wanted[1:])
