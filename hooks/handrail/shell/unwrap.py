"""Peel one wrapper off a command."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from handrail.shell.model import Hop, Word
from handrail.shell.options import Flag, Options, before_verb, split
from handrail.shell.values import derived, hostname, join, unknown
from handrail.shell.wrappers import SHELL_MODULES, VERBS, WRAPPERS, Wrapper

PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
PYTHON_MODULE = re.compile(r"-[BbdEIOPqSsuv]*m(.*)")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
VERSION = re.compile(r"(?<=.)(?:@|==)[^/]*$")
# In `ssh $SSH_OPTS host`, the unknown word is not the host.
FLAGS_VARIABLE = re.compile(r"\$\{?\w*(?:OPTS?|OPTIONS?|FLAGS?|ARGS?|TTY)(?:\[@\])?\}?", re.IGNORECASE)
# Scripts set such a variable to `sudo` or to nothing, depending on who runs them.
SUDO_VARIABLE = r"(?i)\$\{?(?:maybe_|use_)?sudo(?:_cmd)?(?::?-\w*)?\}?"
CONTAINER_TARGETS = ("DOCKER_CONTEXT", "DOCKER_HOST", "CONTAINER_HOST")


class Inner(NamedTuple):
    """What a wrapper runs: either `argv` or `code`."""

    wrapper: Wrapper
    argv: Sequence[Word]
    code: Word | None = None
    env: Mapping[str, Word] = {}
    folder: Word | None = None
    hop: Hop | None = None
    detached: bool = False
    stdin: Word | None = None


def program_of(word: Word) -> str:
    return "sudo" if not word.known and re.fullmatch(SUDO_VARIABLE, word) else word.rpartition("/")[2]


def unwrap(program: str, args: Sequence[Word], env: Mapping[str, Word], stdin: Word | None) -> Inner | None:
    """None if the program is no wrapper, or runs nothing here."""
    if program.startswith("py") and PYTHON.fullmatch(program):
        module = _python_module(args)
        return Inner(Wrapper(), module, stdin=stdin) if module else None
    flags: tuple[Flag, ...] = ()
    while program in VERBS:
        before = before_verb(args, VERBS[program])
        if not before.positionals:
            return None
        flags += before.flags
        program, args = f"{program} {before.positionals[0]}", before.positionals[1:]
    wrapper = WRAPPERS.get(program)
    if wrapper is None:
        return None
    options, operands = _read(wrapper, args, flags)
    if len(operands) < wrapper.operands or options.has("--help", "--version", *wrapper.inert.split()):
        return None
    if program == "ansible" and (options.value("-m", "--module-name") or "raw").split(".")[-1] not in SHELL_MODULES:
        return None
    return _inner(wrapper, options, _hop(wrapper, options, operands, env), stdin)


def _python_module(args: Sequence[Word]) -> list[Word]:
    rest = iter(args)
    for word in rest:
        if module := PYTHON_MODULE.fullmatch(word):
            return [derived(module[1], word), *rest] if module[1] else list(rest)
        if word in ("-W", "-X"):
            next(rest, None)
        elif not word.startswith("-") or word == "-" or word.endswith("c"):
            break
    return []


def _read(wrapper: Wrapper, args: Sequence[Word], flags: tuple[Flag, ...]) -> tuple[Options, list[Word]]:
    """All of its flags with the command as positionals, and its own operands."""
    if wrapper.starts:
        start = next((index for index, word in enumerate(args) if word in wrapper.starts.split()), len(args))
        return Options(flags, tuple(args[start + 1 :])), []
    valued = " ".join((wrapper.valued, wrapper.code, wrapper.folder, wrapper.sets, wrapper.target))
    options = split(args, valued, stop=not wrapper.permutes)
    if wrapper.operands and options.positionals and FLAGS_VARIABLE.fullmatch(options.positionals[0]):
        flags += options.flags
        options = split(options.positionals[1:], valued, stop=True)
    flags += options.flags
    operands = list(options.positionals[: wrapper.operands])
    if wrapper.permutes:
        return Options(flags, () if options.dashes is None else options.positionals[options.dashes :]), operands
    if operands:
        options = split(options.positionals[wrapper.operands :], valued, stop=True)
        flags += options.flags
    return Options(flags, options.positionals), operands


def _hop(wrapper: Wrapper, options: Options, operands: list[Word], env: Mapping[str, Word]) -> Hop | None:
    if wrapper.hop is None:
        return None
    target = operands[0] if wrapper.hop == "ssh" and operands else options.value(*wrapper.target.split())
    if target is None and wrapper.hop == "container":
        target = next((env[name] for name in CONTAINER_TARGETS if name in env), None)
    if target is not None and (wrapper.hop == "ssh" or "://" in target):
        target = hostname(target)
    return Hop(wrapper.hop, target or None)


def _inner(wrapper: Wrapper, options: Options, hop: Hop | None, stdin: Word | None) -> Inner | None:
    argv = list(options.positionals)
    settings = options.values(*wrapper.sets.split())
    if wrapper.assigns:
        count = next((index for index, word in enumerate(argv) if word != "-" and not ASSIGNMENT.match(word)), None)
        settings, argv = argv[:count], [] if count is None else argv[count:]
    if wrapper.versioned and argv and len(argv[0]) < 256:
        argv[0] = derived(VERSION.sub("", argv[0]), argv[0])
    code = options.value(*wrapper.code.split())
    if wrapper.lone_code and ";" in argv:  # tmux's own next command
        argv = argv[: argv.index(Word(";"))]
    if code is not None or (wrapper.joins and argv) or (wrapper.lone_code and len(argv) == 1):
        code, argv = join(argv if code is None else [code, *argv], " "), []
    elif not argv and stdin is not None and (wrapper.shell == "*" or options.has(*wrapper.shell.split())):
        code, stdin = stdin, None
    elif not argv:
        return None
    env = {name: derived(value, word) for word in settings for name, equals, value in [word.partition("=")] if equals}
    folder = unknown("$PWD") if wrapper.moves else options.value(*wrapper.folder.split())
    return Inner(wrapper, argv, code, env, folder, hop, options.has(*wrapper.detach.split()), stdin)
