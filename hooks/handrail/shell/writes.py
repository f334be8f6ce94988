"""Turn what a command changes into absolute paths."""

import os
import re
from collections.abc import Iterator, Sequence

from handrail.shell import writers
from handrail.shell.model import Command, Hop, Word, Write
from handrail.shell.values import Either, Found, derived, hostname, resolve
from handrail.shell.writers import Change

MAX_NAMES = 16
STREAM = re.compile(r"/dev/(?:null|zero|stdout|stderr|stdin|tty|fd/\d+|(?:tcp|udp)/.*)|/proc/self/fd/\d+")
REMOTE_PATH = re.compile(r"([^/:]+):(.*)", re.DOTALL)


def of_command(command: Command, args: Sequence[Word], cwd: Word | None, folders: set[str]) -> Iterator[Write]:
    """`folders` holds those that the text has made so far, and gains those that this command makes."""

    def is_folder(path: Word) -> bool:
        path = resolve(path, cwd)
        return path in folders or (path.known and not command.hops and os.path.isdir(path))

    for change in writers.changes(command.program, args, is_folder):
        if command.program == "mkdir":
            folders.add(resolve(change.path, cwd))
        if command.program in ("rsync", "scp") and (remote := REMOTE_PATH.fullmatch(change.path)):
            hop = Hop("ssh", hostname(derived(remote[1], change.path)))
            there = change._replace(path=derived(remote[2] or ".", change.path))
            yield from of_change(there, None, (*command.hops, hop), command)
        else:
            yield from of_change(change, cwd, command.hops, command)


def after_failed_cd(command: Command, stuck_in: Word) -> Iterator[Write]:
    """`cd missing; rm -rf *` empties the folder that the shell was in."""
    if command.program == "rm":
        args = [word for word in command.args if word.startswith("-") or word in ("*", "./*")]
        yield from of_command(command, args, stuck_in, set())


def of_change(change: Change, cwd: Word | None, hops: tuple[Hop, ...], command: Command | None) -> Iterator[Write]:
    if isinstance(change.path, Either):
        for path in (path for choice in change.path.choices for path in choice if not path.startswith("-")):
            yield from of_change(change._replace(path=path), cwd, hops, command)
    elif isinstance(change.path, Found) and not change.path.descends:
        some = change.path.selective
        for root in change.path.roots:
            path = derived(os.path.dirname(root) or ".", root) if some and root.glob else root
            yield from of_change(change._replace(path=path, selective=some), cwd, hops, command)
    elif isinstance(change.path, Found):
        for root in change.path.roots:
            root = resolve(root, cwd)
            yield Write(root, change.kind, True, change.path.selective, hops, command)
            # `find . -name .git -exec rm -r {} +` hits only some files, but `.git` is sure to be one of them.
            for name in change.path.names[:MAX_NAMES] if root.known and not hops else ():
                if os.path.lexists(path := resolve(Word(name), root)):
                    yield Write(path, change.kind, change.recursive, False, hops, command)
    elif change.path:
        path = resolve(change.path, cwd)
        if change.kind != "write" or not STREAM.fullmatch(path):
            yield Write(path, change.kind, change.recursive, change.selective, hops, command)
