"""Turning a capture into a snapshot, and back."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from handrail import files
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.snapshots.capture import Capture
from handrail.snapshots.vault import Kind, Snapshot, Vault, checkpoint_id, new_id
from handrail.text import count, one_line, tilde
from handrail.trees.scan import Progress

CHECKPOINT_LABEL = "auto: session start checkpoint"
MAX_LABEL = 200
MAX_NAMED = 5
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def using(root: Path, context: Context, deadline: float = float("inf")) -> Iterator[Capture]:
    """An empty capture, whose store is in use for the block."""
    capture = Capture.empty(root, context)
    try:
        with capture.vault.in_use(deadline):
            yield capture
    except OSError as error:
        if error.errno not in _NO_ROOM and not files.within(os.fsdecode(error.filename or ""), str(context.state)):
            raise
        raise HandrailError(
            f"No snapshot of {tilde(root)} could be written to {tilde(capture.vault.folder.parent)} "
            f"({error.strerror}). Check that you may write there, or make room with `handrail snapshot prune`."
        ) from error


def save(capture: Capture, context: Context, name: str, label: str, kind: Kind) -> Snapshot:
    label, session = one_line(context.clip(label, MAX_LABEL), MAX_LABEL), context.session_id or None
    facts = time.time(), str(capture.root), capture.complete, [*capture.extras], capture.tree
    snapshot = Snapshot(name, label, kind, session, *facts)
    capture.vault.save(snapshot, capture.details)
    context.record("snapshot.taken", id=name, worktree=snapshot.project, summary=f"{name} {label}")
    return snapshot


def take(root: Path, context: Context, label: str, progress: Progress | None = None) -> Snapshot:
    """A snapshot that somebody asked for."""
    with using(root, context) as capture:
        capture.scan(context.state, progress=progress)
        return save(capture, context, new_id(context.store.call), label, "manual")


def checkpoint(root: Path, context: Context, deadline: float) -> Snapshot | None:
    """The session's checkpoint, or None if it has one already. Parallel callers wait for the first."""
    name = checkpoint_id(root, context.session_id)
    with using(root, context, deadline) as capture, capture.vault.lock(name, deadline):
        if capture.vault.get(name):
            return None
        capture.scan(context.state, deadline)
        return save(capture, context, name, CHECKPOINT_LABEL, "checkpoint")


def reopen(snapshot: Snapshot, context: Context) -> Capture:
    capture = Capture.empty(Path(snapshot.project), context)
    details = capture.vault.details(snapshot)
    return replace(capture, tree=snapshot.tree, details=details, complete=snapshot.complete, extras=[*snapshot.extras])


def gaps(snapshot: Snapshot, vault: Vault) -> list[str]:
    """What the person should know that the snapshot lacks."""
    notes = []
    if not snapshot.complete:
        notes.append(
            f"Snapshot {snapshot.id} is incomplete: there was no time to read all of {tilde(snapshot.project)}. "
            "Files are still saved just before they are edited. Run `handrail snapshot take` for a complete one."
        )
    if left_out := vault.details(snapshot).left_out:
        notes.append(f"Left out of the snapshot: {name_some(left_out)}.")
    return notes


def name_some(left_out: dict[str, str]) -> str:
    named = [f"{one_line(path)} ({reason})" for path, reason in sorted(left_out.items())[:MAX_NAMED]]
    more = len(left_out) - len(named)
    return ", ".join(named) + (f" and {count(more, 'other')}" if more else "")
