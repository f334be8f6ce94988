"""The checks in a piece of shell text, and how far its exit status and the work tree speak for each."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from handrail import project
from handrail.context import Context
from handrail.evidence import identity, tools, wanted
from handrail.project import Project
from handrail.shell.model import Command, Script, Word
from handrail.shell.options import split
from handrail.shell.patterns import matches
from handrail.shell.walk import read

MAX_CHECKS = 50
_FOLDER_FLAGS = (
    "-C",
    "--prefix",
    "--dir",
    "--cwd",
    "--directory",
    "--manifest-path",
    "--rootdir",
    "--project",
    "--root",
)
_SIDE_FILE = re.compile(r"-.*(?:out|report|xml|log|cache|temp|tmp|cov|target-dir|python|conf|ignore).*|-[co]")
_PROJECT_FLAG = re.compile(r"""\s(?:--project|--prefix)[ =]["']?([^\s"']+)""")


@dataclass(frozen=True)
class Check:
    command: Command
    place: Project
    identity: str
    whole: str
    standing: str
    """`own`: the call's status is its own. `chain`: a failure is some check's. `linked`: only success says anything.
    `masked`: the status says nothing. `void`: it checks nothing. `astray`: nobody knows where it ran."""
    doubt: str
    """Why the work tree after the call is not what it tested."""
    by_verify: bool
    pinned: str
    """The claim that HANDRAIL_CLAIM_ID names for it."""


def find(text: str, cwd: str, context: Context, everything: bool = False) -> list[Check]:
    """With `everything`, as for `handrail verify`, a command need not be a known check."""
    script = context.script if context.event and cwd == context.cwd and context.script else read(text, cwd, os.environ)
    steps = [step for command in script.commands for step in _opened(command, context)]
    if everything:
        steps = _marked([command for command, _ in steps], context)
    required = wanted.identities(context)
    found: dict[int, Check] = {}
    for index, (command, by_verify) in enumerate(steps):
        pattern = _pattern(command, context)
        if not (by_verify or pattern or required) or len(found) == MAX_CHECKS:
            continue
        if not (place := project.find(command.cwd, context.state) if command.cwd else context.project):
            continue
        key = identity.of(command, place, text)
        if by_verify or key in required or (pattern and not command.hops and not tools.proves_nothing(command)):
            bare = replace(command, argv=(command.argv[0], *map(Word, pattern.split()[1:])))
            whole = identity.of(bare, place, text) if pattern else key
            doubt = "" if key in required else _elsewhere(command, place, text)
            pinned = command.env.get("HANDRAIL_CLAIM_ID", os.environ.get("HANDRAIL_CLAIM_ID", ""))
            found[index] = Check(command, place, key, whole, "", doubt, by_verify, pinned)
    commands = [command for command, _ in steps]
    others = [command for index, command in enumerate(commands) if index not in found]
    return [
        replace(
            check,
            standing=_standing(check.command, len(found), others),
            doubt=check.doubt or _disturbed(index, commands, found, script),
        )
        for index, check in found.items()
    ]


def _pattern(command: Command, context: Context) -> str:
    return next((each for each in wanted.patterns_for(command.program, context.config) if matches(command, each)), "")


def _marked(commands: Sequence[Command], context: Context) -> list[tuple[Command, bool]]:
    """Which of the commands given to `handrail verify` are its checks."""
    real = [command for command in commands if command.program not in tools.SET_UP] or commands[-1:]
    # In `sh -c 'make check | tail'`, the success of `tail` is no evidence.
    chosen = [each for each in real if _pattern(each, context) or not tools.only_reads(each, context.cwd)]
    return [(command, command in (chosen or real)) for command in commands]


def _opened(command: Command, context: Context) -> Iterator[tuple[Command, bool]]:
    """The command or, for `handrail verify`, what that runs."""
    options = split(command.args[1:], "--actor --claim", stop=True) if command.program == "handrail" else None
    if (
        not options
        or command.args[:1] != ("verify",)
        or not options.positionals
        or options.has("-h", "--help")
        or command.hops
    ):
        yield command, False
        return
    inner = read(shlex.join(options.positionals), command.cwd or "", os.environ).commands
    pin = {"HANDRAIL_CLAIM_ID": claim} if (claim := options.value("--claim")) else {}
    for each, is_check in _marked(inner, context):
        merged = replace(
            each,
            env=command.env | pin | each.env,
            more_args=each.more_args or command.more_args,
            proves_success=each.proves_success and command.proves_success,
            sets_status=each.sets_status and command.sets_status,
            background=each.background or command.background,
        )
        yield merged, is_check


def _standing(command: Command, checks: int, others: Sequence[Command]) -> str:
    if tools.proves_nothing(command):
        return "void"
    if not command.hops and not (command.cwd and os.path.isdir(command.cwd)):
        return "astray"
    if command.background or not command.proves_success:
        return "masked"
    if command.sets_status:
        return "own"
    if all(other.program in tools.SET_UP for other in others):
        return "own" if checks == 1 and not any(other.program == "exit" for other in others) else "chain"
    return "linked"


def _elsewhere(command: Command, place: Project, text: str) -> str:
    if command.hops:
        return "it ran on another machine or in a container"
    if not command.cwd:
        return "the folder that it ran in is not known"
    named = _PROJECT_FLAG.findall(text) if command.wrappers else []
    for previous, word in zip(command.argv, command.args, strict=False):
        flag, _, value = word.partition("=")
        if flag in _FOLDER_FLAGS or word.startswith("-C"):
            named.append(value or word.removeprefix("-C"))
        elif previous in _FOLDER_FLAGS or not (
            word.startswith("-") or _SIDE_FILE.fullmatch(previous.partition("=")[-1] or previous)
        ):
            named.append(word.partition("::")[0].removesuffix("..."))
    for path in (os.path.join(command.cwd, name) for name in named[:200]):
        if (os.path.isdir(path) or os.path.isfile(path)) and not _belongs(os.path.realpath(path), place):
            return "it was pointed at files outside this work tree"
    return ""


def _belongs(path: str, place: Project) -> bool:
    """A linked worktree may lie inside the main one, and is no part of it."""
    relative = place.relative(path)
    while relative and path != str(place.root):
        if os.path.isfile(f"{path}/.git") and (inner := project.find(path, place.root)) and inner.id == place.id:
            return False
        path = os.path.dirname(path)
    return relative is not None


def _disturbed(index: int, commands: Sequence[Command], found: dict[int, Check], script: Script) -> str:
    """The tree is read after the whole call, so nothing after the check, or beside it, may have changed it."""
    place = found[index].place
    later = {
        number: each for number, each in enumerate(commands) if number > index or (each.background and number < index)
    }
    for number, command in later.items():
        if tools.rewrites(command) if number in found else not tools.only_reads(command, str(place.root)):
            return f"`{command.program}` ran after it in the same call and may have changed files"
    logs = [each for number, each in later.items() if number in found or (each.program == "tee" and each.stdin is None)]
    for write in script.writes:
        inside = not write.hops and (not write.path.known or place.relative(write.path))
        if inside and (write.command is None or (write.command in later.values() and write.command not in logs)):
            return "the same call changed files after it"
    return ""
