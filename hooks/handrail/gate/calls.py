"""A command as the rules see it: its program's usual name, its verbs and operands, and its flags."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from handrail.gate import programs
from handrail.shell.model import Command, Word
from handrail.shell.options import Flag, Options, before_verb, split
from handrail.shell.unwrap import PYTHON
from handrail.shell.values import hostname

_LOOKED_UP = r"(?:\$\(|`)(?:which|command -v|type -[pP]) ([\w.-]+)[)`]|\$\{\w+:?[-=]([\w./-]+)\}"
_NAMED_AFTER = r"\$\{?(\w+?)(?:_cmd|_bin|_command)?(?:\[@\])?\}?"
_DRY_RUN = ("--dry-run", "--dryrun", "--dry_run")


class Call(NamedTuple):
    program: str
    args: Sequence[Word]
    options: Options
    leading: Options
    """The flags that belong to the program itself and not to its verb."""
    command: Command

    @property
    def words(self) -> tuple[Word, ...]:
        return self.options.positionals

    def has(self, flags: str) -> bool:
        return self.options.has(*flags.split())

    def values(self, flags: str) -> list[Word]:
        return self.options.values(*flags.split())

    def only_shows(self, up_to: int | None = None) -> bool:
        """Is it a request for help, or a dry run? Flags after the first `up_to` words are not its own."""
        args, flags = self.args, self.options.flags
        if up_to is not None and len(self.words) > up_to:
            args = args[: next(index for index, word in enumerate(args) if word is self.words[up_to])]
            flags = _split(self.program, args)[0].flags
        if len(args) == 1 and args[0] in ("--version", "-version"):
            return True
        if args is self.args and args[-1:] == ("-h",) and flags[-1:] == (("-h", None),):
            return self.program not in programs.H_IS_NOT_HELP
        dry = [value for name, value in flags if name in _DRY_RUN]
        return any(name in ("--help", "-help") for name, _ in flags) or bool(
            dry and dry[-1] not in ("none", "false", "0", "no") and (dry[-1] is None or dry[-1].known)
        )

    def target(self) -> Word | None:
        """The machine, cluster or docker context that the command itself names."""
        flags, variables = programs.TARGETS.get(self.program, ("", ""))
        env = self.command.env
        named = self.leading.value(*flags.split()) or next((env[key] for key in variables.split() if key in env), None)
        if not named or named.startswith("unix://"):
            return None
        return hostname(named) if "://" in named or self.program == "systemctl" else named


def name_of(command: Command) -> tuple[str, Sequence[Word]]:
    """The program under the name that the rules use, and its arguments."""
    argv: Sequence[Word] = command.argv
    first = str(argv[0])
    if not argv[0].known and len(first) < 200:
        if found := re.fullmatch(_LOOKED_UP, first):
            first = found[1] or found[2]
        elif len(argv) > 1 and (found := re.fullmatch(_NAMED_AFTER, first.lower())):  # `if $REBOOT` tests a flag
            first = programs.VARIABLES.get(found[1], found[1].replace("_", "-"))
    program, args = _launched(first.rpartition("/")[2], argv[1:])
    program, *verbs = programs.ALIASES.get(program, program).split() or [""]
    return program, (*map(Word, verbs), *args)


def read(program: str, args: Sequence[Word], command: Command) -> Call:
    return Call(program, args, *_split(program, args), command)


def _launched(program: str, args: Sequence[Word]) -> tuple[str, Sequence[Word]]:
    launcher = "python" if program.startswith("py") and PYTHON.fullmatch(program) else program
    if launcher not in programs.LAUNCHERS:
        return program, args
    words = split(args, programs.VALUED.get(launcher, ""), stop=True).positionals
    if len(words) > 2 and (launcher, words[0]) == ("yarn", "workspace"):
        words = words[2:]
    if len(words) > 1 and f"{launcher} {words[0]}" in programs.LAUNCHERS:
        words = words[1:]
    if words and (name := words[0].rpartition("/")[2]) in programs.LAUNCHERS[launcher].split():
        return name, words[2:] if words[1:2] == ("--",) else words[1:]
    return program, args


def _split(program: str, args: Sequence[Word]) -> tuple[Options, Options]:
    key = program
    flags: tuple[Flag, ...] = ()
    verbs: tuple[Word, ...] = ()
    while key in programs.BEFORE and args:
        before = before_verb(args, programs.BEFORE[key])
        flags, args = flags + before.flags, before.positionals[1:]
        if before.positionals and not before.positionals[0].startswith("+"):  # cargo's toolchain is no verb
            verbs += before.positionals[:1]
            key += " " + verbs[-1]
    rest = split(
        args,
        programs.VALUED.get(key) or programs.VALUED.get(program, ""),
        attached=programs.ATTACHED.get(key, ""),
        long=programs.LONG.get(key, ""),
        single_dash=program in programs.SINGLE_DASH,
    )
    if not verbs:
        options = Options(flags + rest.flags, rest.positionals, rest.dashes)
        return options, options
    helps = tuple(flag for flag in flags if flag[0] in ("--help", *_DRY_RUN))
    dashes = None if rest.dashes is None else rest.dashes + len(verbs)
    return Options(helps + rest.flags, verbs + rest.positionals, dashes), Options(flags, ())
