"""Judge what a shell call writes: recursive deletes, devices, protected files and other machines."""

import os
import re
from collections.abc import Iterator

from handrail.context import Context
from handrail.gate.places import TEMP_FOLDERS, Places, is_device, is_everything
from handrail.gate.rules import delete, handrail, remote, sudo
from handrail.shell.limits import MAX_PATH
from handrail.shell.model import Write
from handrail.shell.values import PLACEHOLDER
from handrail.targets import paths_of
from handrail.text import tilde

Finding = tuple[str, str]
"""A family, and words that complete "It ..."."""

_HOME = r"~[\w.-]*|\$HOME|\$\{HOME\b[^}]*\}"
_TEMP = r"(?i)te?mp(?!late)"
_OWN_FILE = r"(?:^|/)handrail/(?:(?:\w+-)?off|config\.toml|state\.db)$"
_START_UP = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", "config.fish", "environment")
_CLIENT_FILES = {".claude": "settings.json", ".codex": "hooks.json"}


def findings(write: Write, context: Context, places: Places) -> Iterator[Finding]:
    if len(write.path) > MAX_PATH and write.path.startswith("/"):
        yield "unreadable", f"cannot be checked: a path is longer than {MAX_PATH:,} characters"
        return
    program = write.command.program if write.command else ""
    erases = write.kind == "delete" and write.recursive and program not in ("mv", "git")
    if is_device(write.path) and (write.kind == "write" or program == "shred"):
        yield "delete", delete.WHY
    if write.hops:
        yield from _elsewhere(write, program, erases)
        return
    if erases and (loss := _loss(write, context.cwd, places)):
        yield "delete", f"deletes {loss}"
    yield from _protected(write, program, context, places)
    if not sudo.WRAPPERS.isdisjoint(write.wrappers) and not places.is_temporary(write.path):
        yield "sudo", sudo.WHY


def _elsewhere(write: Write, program: str, erases: bool) -> Iterator[Finding]:
    """There is no project there. A delete of a home or top-level folder needs the person, and the rest a review."""
    folder, name = os.path.split(write.path)
    path = folder if is_everything(name) else write.path
    temporary = write.path.startswith(tuple(f"{temp}/" for temp in TEMP_FOLDERS))
    if erases and not write.selective and not temporary and re.fullmatch(rf"{_HOME}|/[^/]*|/home/[^/]+", path):
        yield "delete", "deletes a home or top-level folder on another machine"
    elif write.kind != "write" or not (temporary or program == "mkdir" or write.path.startswith("/dev/")):
        yield "remote", remote.WHY


def _loss(write: Write, start: str, places: Places) -> str | None:
    """An unknown path is judged by the part of it that is known."""
    path, cwd = write.path, write.command and write.command.cwd
    if path.startswith("/"):
        losses = (places.loss(name, write.selective) for name in (path, *(paths_of(write) if path.glob else ())))
        return next(filter(None, losses), None)
    head, slash, tail = path.partition("/")
    whole = not tail or is_everything(tail)
    if re.fullmatch(_HOME, head):
        return "files in a home folder"
    if re.search(_TEMP, head):
        return None
    if "--show-toplevel" in head and whole:
        return "the whole project"
    if ".git" in path.split("/"):
        return "a repository's history"
    if slash and whole and re.fullmatch(r"\$\w+|\$\{\w+\}", head):
        return "everything, if its variable is empty"
    if cwd is None:
        return "all of a folder that is only known at run time" if is_everything(path) else None
    # After a `cd`, an unknown name is most likely one in that folder.
    return places.loss(f"{cwd}/{PLACEHOLDER}", selective=False) if path == PLACEHOLDER or cwd != start else None


def _protected(write: Write, program: str, context: Context, places: Places) -> Iterator[Finding]:
    if not write.path.known and re.search(_OWN_FILE, write.path):
        yield "handrail", handrail.WHY
    if write.command and write.path.endswith(_START_UP):
        given = [*write.command.args, write.command.stdin or ""]
        if program != "sed" and handrail.loosens(given):
            yield "handrail", handrail.WHY
    recursive = (write.recursive or program == "mv") and not write.selective and write.kind != "write"
    for path in _candidates(write, context, recursive):
        if not (why := context.protected.why(path, recursive)):
            continue
        words = f"changes {tilde(path if write.path.known else write.path)}, which is {why}"
        if not context.protected.is_listed(path):
            yield "handrail", words
        elif write.kind != "metadata" and program != "mkdir" and not places.is_temporary(os.path.realpath(path)):
            yield "protected", words


def _candidates(write: Write, context: Context, recursive: bool) -> Iterator[str]:
    """The paths to test: those that it hits, and those that it would hit if they were there."""
    path = write.path
    if not path.known:
        tail = re.split(r"[$`)}][^/]*", path)[-1]
        if tail and not re.search(_TEMP, path.removesuffix(tail)):
            yield f"{context.cwd}/{tail}"
        return
    yield from paths_of(write)
    folder, name = os.path.split(path)
    if path.glob and name.strip("*"):
        yield f"{folder}/{name.replace('*', '')}"
    if recursive and (name in _CLIENT_FILES or not os.path.lexists(path)):
        yield f"{path}/{_CLIENT_FILES.get(name, '_')}"
