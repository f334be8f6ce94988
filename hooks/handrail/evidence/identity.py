"""When two runs are the same check, and what a claim's `--verify` command asks for."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.evidence import tools
from handrail.project import Project
from handrail.shell.model import Command
from handrail.shell.walk import read
from handrail.text import one_line, printable

MAX_COMMAND = 1000
_WORKSPACE = re.compile(r"\s(?:--filter|--workspace|-F|-w)[ =]\S+")


def of(command: Command, place: Project, text: str, arguments: Sequence[str] | None = None) -> str:
    """Runners such as `uv run` and flags such as `-q` make no difference. The folder, and all else, does."""
    folder = place.relative(os.path.realpath(command.cwd)) if command.cwd else None
    program = command.argv[0]
    installed = os.path.basename(os.path.dirname(program)) in ("", ".bin") or re.search(
        r"(env|^/usr.*|^)/bin/[^/]+$", program
    )
    variables = {name: value for name, value in command.env.items() if not tools.COSMETIC_VARIABLES.fullmatch(name)}
    variables.pop(tools.ARGUMENT_VARIABLES.get(command.program, ""), None)
    parts = [
        folder,
        [(hop.kind, hop.target) for hop in command.hops],
        command.program if installed else os.path.normpath(program),
        tools.telling_arguments(command) if arguments is None else arguments,
        [variables, tools.variable_arguments(command), command.more_args, command.stdin, command.reads],
        _WORKSPACE.findall(text) if {"npm", "npx", "pnpm", "yarn"} & {*command.wrappers} else [],
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def requirement(text: str, context: Context) -> dict[str, Any]:
    """A command that must pass, in the current folder: how to run it from the root, and the checks that it makes."""
    project, text = context.require_project(), text.strip()
    if len(text) > MAX_COMMAND or printable(text) != text:
        raise HandrailError(f"A --verify command is at most {MAX_COMMAND:,} printable characters. Put it in a script.")
    script = read(text, context.cwd, os.environ)
    commands = [command for command in script.commands if command.program not in tools.SET_UP] or script.commands
    if script.problem or not commands:
        raise HandrailError(f"--verify {one_line(text)!r} cannot be read: {script.problem or 'it runs nothing'}.")
    for command in commands:
        if command.program == "handrail" or tools.proves_nothing(command) or not command.proves_success:
            raise HandrailError(
                f"--verify {one_line(text)!r} could never count as a pass: its exit status says nothing about "
                f"`{one_line(' '.join(command.argv))}`. Name the bare check, or join several with &&."
            )
    folder = project.relative(os.path.realpath(context.cwd))
    return {
        "command": context.redact(text if folder == "." else f"cd {shlex.quote(folder or '.')} && {text}"),
        "identities": [of(command, project, text) for command in commands],
        "verbatim": context.redact(text) if _says_more(text, commands) else "",
    }


def _says_more(text: str, commands: Sequence[Command]) -> bool:
    """A wrapper's own arguments matter, as in `uv run --python 3.9 pytest`, and the identity has none of them."""
    own = {word for command in commands for word in command.argv}
    flags = {word for word in text.split() if word.startswith("-")} - own - {"-m", "-c", "--"}
    return any(command.hops or (command.wrappers and flags) for command in commands)
