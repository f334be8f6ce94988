"""Saving files at the last moment: ignored ones, and those for which a snapshot had no time."""

import os
from pathlib import Path

from handrail.context import Context
from handrail.snapshots import rules, taking
from handrail.snapshots.threatened import TOO_MANY, Threatened
from handrail.snapshots.vault import Snapshot, new_id


def amend(snapshot: Snapshot, threatened: Threatened, context: Context, deadline: float) -> list[str]:
    """Add the missing files to the snapshot. Returns what the person should know."""
    root = Path(snapshot.project)
    with taking.using(root, context, deadline) as empty, empty.vault.lock(snapshot.id, deadline):
        snapshot = empty.vault.get(snapshot.id) or snapshot
        capture = taking.reopen(snapshot, context)
        known, wanted = dict(capture.details.left_out), [*threatened.missing, *threatened.oversized]
        if snapshot.complete:  # then a file that it lacks and that is not ignored is a newer one
            ignored = rules.ignored_now(root, capture.vault, capture.details, wanted, deadline)
            wanted = [path for path in wanted if path in ignored]
        capture.hold(wanted, deadline)
        capture.details.left_out |= {os.fsdecode(path): TOO_MANY for path in threatened.oversized if path in wanted}
        if (capture.tree, capture.details.left_out) != (snapshot.tree, known):
            snapshot.tree, snapshot.extras = capture.tree, capture.extras
            capture.vault.save(snapshot, capture.details)
    unsaved = dict(capture.details.left_out.items() - known.items())
    return [f"Not saved before this change: {taking.name_some(unsaved)}."] if unsaved else []


def take_further(root: Path, label: str, files: list[bytes], context: Context, deadline: float) -> Snapshot:
    """An automatic snapshot besides the checkpoint, with these files in it whether or not they are ignored."""
    name = new_id(context.store.call, root)
    with taking.using(root, context, deadline) as capture:
        if existing := capture.vault.get(name):
            return existing
        capture.scan(context.state, deadline)
        capture.hold(files)
        return taking.save(capture, context, name, label, "automatic")
