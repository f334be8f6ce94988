"""Commands that `handrail verify` and `git submodule foreach` run."""

import os
import shlex
from dataclasses import replace

from handrail.gate.calls import Call
from handrail.gate.programs import VALUED
from handrail.shell.model import Command, Script, Word
from handrail.shell.options import split

_RELAYS = {"handrail": ("verify",), "git": ("submodule", "foreach")}


def script_of(call: Call) -> Script | None:
    verbs = _RELAYS.get(call.program)
    if not verbs or call.words[: len(verbs)] != verbs:
        return None
    start = next(index for index, word in enumerate(call.args) if word is call.words[len(verbs) - 1]) + 1
    argv = split(call.args[start:], VALUED["handrail"], stop=True).positionals
    if not argv:
        return None
    from handrail.shell.walk import read

    outer = call.command
    inner = read(argv[0] if len(argv) == 1 else " ".join(map(_source, argv)), outer.cwd or "", os.environ)
    moved = {id(command): _inside(command, call) for command in inner.commands}
    writes = [
        replace(write, hops=outer.hops + write.hops, command=moved.get(id(write.command))) for write in inner.writes
    ]
    return Script(tuple(moved.values()), tuple(writes), inner.problem)


def _source(word: Word) -> str:
    """Shell text that reads as this word again."""
    if not word.known:
        return '"' + word.replace('"', r"\"") + '"'
    return "*".join(part and shlex.quote(part) for part in word.split("*")) if word.glob else shlex.quote(word)


def _inside(command: Command, call: Call) -> Command:
    outer = call.command
    return replace(
        command,
        env=outer.env | command.env,
        wrappers=(*outer.wrappers, call.program, *command.wrappers),
        hops=outer.hops + command.hops,
        stdin=command.stdin or outer.stdin,
    )
