"""The checks in a piece of shell text, and how far its exit status and the work tree speak for each."""

import fnmatch
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from handrail import project
from handrail.context import Context
from handrail.evidence import doubts, identity, tools, wanted
from handrail.project import Project
from handrail.shell.model import Command, Script, Word
from handrail.shell.options import split
from handrail.shell.patterns import matches
from handrail.shell.walk import read

MAX_CHECKS = 50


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
    """Why it did not test this work tree."""
    disturbance: str
    """What else in the call may have changed files after it."""
    by_verify: bool
    pinned: str
    """The claim that HANDRAIL_CLAIM_ID names for it."""


def find(text: str, cwd: str, context: Context, everything: bool = False) -> list[Check]:
    """With `everything`, as for `handrail verify`, a command need not be a known check."""
    script = context.script if context.event and cwd == context.cwd and context.script else read(text, cwd, os.environ)
    script, verified = _opened(script, context)
    if everything:
        verified = _meant(script.commands, context)
    required = wanted.identities(context)
    found: dict[int, Check] = {}
    for index, command in enumerate(script.commands):
        if len(found) < MAX_CHECKS and (check := _as_check(command, text, index in verified, required, context)):
            found[index] = check
    known = {index for index, each in found.items() if each.identity in required or _pattern(each.command, context)}
    others = [command for index, command in enumerate(script.commands) if index not in found]
    return [
        replace(
            check,
            standing=_standing(check.command, len(found), others),
            disturbance=doubts.disturbed(script, index, known, check.place),
        )
        for index, check in found.items()
    ]


def _as_check(command: Command, text: str, by_verify: bool, required: set[str], context: Context) -> Check | None:
    pattern = _pattern(command, context)
    if not (by_verify or pattern or required):
        return None
    if not (place := project.find(command.cwd, context.state) if command.cwd else context.project):
        return None
    key = identity.of(command, place, text)
    if not (by_verify or key in required or (pattern and not command.hops and not tools.proves_nothing(command))):
        return None
    verbs = (next(iter(fnmatch.filter(command.args, word)), word) for word in pattern.split()[1:])
    bare = replace(command, argv=(command.argv[0], *map(Word, verbs)))
    whole = identity.of(bare, place, text) if pattern else key
    doubt = "" if key in required else doubts.elsewhere(command, place, text)
    pinned = command.env.get("HANDRAIL_CLAIM_ID", os.environ.get("HANDRAIL_CLAIM_ID", ""))
    return Check(command, place, key, whole, "", doubt, "", by_verify, pinned)


def _pattern(command: Command, context: Context) -> str:
    patterns = wanted.patterns_for((command.program, *command.wrappers), context.config)
    return next((each for each in patterns if matches(command, each)), "")


def _meant(commands: Sequence[Command], context: Context) -> set[int]:
    """Which of the commands given to `handrail verify` are its checks. In `sh -c 'x | tail'`, `tail` is none."""
    known = {index for index, command in enumerate(commands) if _pattern(command, context)}
    real = {index for index, command in enumerate(commands) if command.program not in tools.SET_UP}
    active = {index for index in real if not tools.only_reads(commands[index])}
    return known or active or real or set(range(len(commands))[-1:])


def _opened(script: Script, context: Context) -> tuple[Script, set[int]]:
    """The script with each `handrail verify` replaced by what it runs, and the places of those checks."""
    commands: list[Command] = []
    writes, verified = [*script.writes], set()
    for outer in script.commands:
        is_verify = outer.program == "handrail" and outer.args[:1] == ("verify",) and not outer.hops
        options = split(outer.args[1:] if is_verify else (), "--actor --claim", stop=True)
        if not options.positionals or options.has("-h", "--help"):
            commands.append(outer)
            continue
        inner = read(shlex.join(options.positionals), outer.cwd or "", os.environ)
        pin = {"HANDRAIL_CLAIM_ID": claim} if (claim := options.value("--claim")) else {}
        verified |= {len(commands) + index for index in _meant(inner.commands, context)}
        commands += [_within(outer, each, pin) for each in inner.commands]
        writes += [replace(each, command=each.command and _within(outer, each.command, pin)) for each in inner.writes]
    return Script(tuple(commands), tuple(writes)), verified


def _within(outer: Command, inner: Command, env: dict[str, Word]) -> Command:
    return replace(
        inner,
        env=outer.env | env | inner.env,
        more_args=inner.more_args or outer.more_args,
        proves_success=inner.proves_success and outer.proves_success,
        sets_status=inner.sets_status and outer.sets_status,
        background=inner.background or outer.background,
    )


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
