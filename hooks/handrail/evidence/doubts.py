"""Reasons why the work tree, as it is after a call, may not be what a check in that call tested."""

import os
import re
from collections.abc import Collection

from handrail import project
from handrail.evidence import tools
from handrail.project import Project
from handrail.shell.model import Command, Script

MAX_PATHS = 200
GIT_SECONDS = 1
_FOLDER_FLAG = re.compile(r"-C|--(?:prefix|dir|cwd|directory|manifest-path|rootdir|project|root)")
# What follows these is a report, a cache or a setting, and may lie anywhere.
_SIDE_FLAG = re.compile(
    r"-[co]|--(?!no-)[\w-]*(?:out|report|xml|log|cache|temp|tmp|cov|target|python|conf|ignore)[\w-]*"
)
_WRAPPER_FOLDER = re.compile(r"""\s(?:--project|--prefix)[ =]["']?([^\s"']+)""")


def elsewhere(command: Command, place: Project, text: str) -> str:
    if command.hops:
        return "it ran on another machine or in a container"
    if not command.cwd:
        return "the folder that it ran in is not known"
    named = _WRAPPER_FOLDER.findall(text) if command.wrappers else []
    for previous, word in zip(command.argv, command.args, strict=False):
        flag, _, value = word.partition("=")
        if _FOLDER_FLAG.fullmatch(flag) or word.startswith("-C"):
            named.append(value or word.removeprefix("-C"))
        elif not word.startswith("-") and not _SIDE_FLAG.fullmatch(previous):
            named.append(word.partition("::")[0].removesuffix("..."))
    for path in (os.path.join(command.cwd, name) for name in named[:MAX_PATHS]):
        if (os.path.isdir(path) or os.path.isfile(path)) and not _belongs(os.path.realpath(path), place):
            return "it was pointed at files outside this work tree"
    return ""


def disturbed(script: Script, index: int, checks: Collection[int], place: Project) -> str:
    """Might a command after the one at `index`, or beside it, have changed files? `checks` holds the known checks."""
    if tools.ends_otherwise(script.commands[index]):
        return "another target ran after it and may have changed files"
    later = {
        number: command
        for number, command in enumerate(script.commands)
        if number > index or (command.background and number < index)
    }
    for number, command in later.items():
        if tools.rewrites(command) if number in checks else not _is_harmless(command, place):
            return f"`{command.program}` ran after it in the same call and may have changed files"
    logs = [each for number, each in later.items() if number in checks or (each.program == "tee" and not each.stdin)]
    for write in script.writes:
        inside = not write.hops and (not write.path.known or place.relative(write.path))
        if inside and (write.command is None or (write.command in later.values() and write.command not in logs)):
            return "the same call changed files after it"
    return ""


def _is_harmless(command: Command, place: Project) -> bool:
    if command.program != "git" or tools.verb(command) != "commit":
        return tools.only_reads(command)
    from handrail.process import run

    # A commit changes files only through a hook, such as one that formats them.
    hook = run(["git", "rev-parse", "--git-path", "hooks/pre-commit"], cwd=place.root, timeout=GIT_SECONDS)
    return hook.status == 0 and not (place.root / os.fsdecode(hook.stdout.rstrip(b"\n"))).exists()


def _belongs(path: str, place: Project) -> bool:
    """A linked worktree may lie inside the main one, and is no part of it."""
    relative = place.relative(path)
    while relative and path != str(place.root):
        if os.path.isfile(f"{path}/.git") and (inner := project.find(path, place.root)) and inner.id == place.id:
            return False
        path = os.path.dirname(path)
    return relative is not None
