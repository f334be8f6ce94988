"""Snapshots before a tool call."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from handrail import project
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.events import BeforeTool, Reply
from handrail.faults import tell_once
from handrail.files import within
from handrail.sessions import describe
from handrail.snapshots.vault import Snapshot, Vault, checkpoint_id
from handrail.text import tilde

Targets = dict[bytes, bool]
"""Paths from a project's root, and whether a folder there is hit whole."""
SCAN_SHARE = 0.75
"""Of the time that is left. The rest is for the files about to be changed, and for later steps."""


def checkpoint(event: BeforeTool, context: Context) -> Reply | None:
    if context.reply.decision == "deny" or (event.command is None and not event.edits):
        return None
    if not (event.session_id or context.irreversible):
        return None
    notes = []
    for root, targets in _by_project(context).items():
        try:
            notes += _protect(root, targets, event, context)
        except HandrailError as error:
            notes.append(str(error))
    return sum((tell_once(note, context) for note in notes), Reply())


def _protect(root: Path, targets: Targets, event: BeforeTool, context: Context) -> list[str]:
    vault, name = Vault.of(root, context.state), checkpoint_id(root, event.session_id)
    first = vault.get(name)
    if context.dry_run:
        return [f"A snapshot of {tilde(root)} would be taken."] if context.irreversible or not first else []
    if first and not targets and not context.irreversible:
        return []
    notes = []
    if event.session_id and not first:
        from handrail.snapshots import taking

        made = taking.checkpoint(root, context, _deadline(context))
        notes += taking.gaps(made, vault) if made else []
        first = made or vault.get(name)
    more, outdated = _save_targets(first, targets, context) if first else ([], [])
    if context.irreversible or outdated:
        from handrail.snapshots import rescue, taking

        label = f"auto: before {describe(event, context)}"
        further = rescue.take_further(root, label, outdated, context, _deadline(context))
        more += taking.gaps(further, vault) + _save_targets(further, targets, context)[0]
    return notes + more


def _save_targets(snapshot: Snapshot, targets: Targets, context: Context) -> tuple[list[str], list[bytes]]:
    """Returns notes for the person, and the files of which the snapshot has only an earlier version."""
    from handrail.snapshots import threatened

    found = threatened.find(snapshot, targets, context, _deadline(context))
    if not (found.missing or found.oversized):
        return [], found.outdated
    from handrail.snapshots import rescue

    return rescue.amend(snapshot, found, context, _deadline(context)), found.outdated


def _by_project(context: Context) -> dict[Path, Targets]:
    """The call's own project, and any other in which it names a file or runs what cannot be undone."""
    here = context.project
    found: dict[Path, Targets] = {here.root: {}} if here else {}
    for target in context.targets:
        owner = _owner(target.path, context)
        path = owner.relative(target.path) if owner else None
        if owner and path and ".git" not in path.split("/"):
            found.setdefault(owner.root, {})[b"" if path == "." else os.fsencode(path)] = target.recursive
    around = (target.path for target in context.targets if target.recursive and target.deletes)
    if here and any(within(str(here.root), path) for path in around):
        found[here.root][b""] = True
    for folder, cleans in dict.fromkeys(_places(context) if context.irreversible else ()):
        if owner := _owner(os.path.realpath(folder), context):
            found.setdefault(owner.root, {}).update({b"": True} if cleans else {})
    return found


def _owner(path: str, context: Context) -> project.Project | None:
    if context.project and context.project.relative(path):
        return context.project
    folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
    return project.find(folder, context.state)


def _places(context: Context) -> Iterator[tuple[str, bool]]:
    """Where each command works, and whether it is `git clean`, which deletes ignored files without naming them."""
    from handrail.shell.options import before_verb
    from handrail.shell.patterns import BEFORE_VERB

    for command in context.script.commands if context.script else ():
        folder = command.cwd or context.cwd
        if command.hops:
            continue
        if command.program == "git":
            leading = before_verb(command.args, BEFORE_VERB["git"])
            folder = os.path.join(folder, *leading.values("-C"), *leading.values("--work-tree"))
        yield folder, command.program == "git" and "clean" in command.args


def _deadline(context: Context) -> float:
    return time.monotonic() + context.remaining() * SCAN_SHARE
