"""Restoring a snapshot: look, snapshot what is there, then change it."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.snapshots import plan, taking
from handrail.snapshots.plan import Plan
from handrail.snapshots.tree import Difference
from handrail.snapshots.vault import Snapshot, Vault, new_id
from handrail.snapshots.writer import Changed, Writer
from handrail.text import tilde
from handrail.trees import records
from handrail.trees.scan import Progress


@dataclass
class Outcome:
    before: Snapshot
    """What was there."""
    done: list[Difference] = field(default_factory=list)
    failed: dict[bytes, str] = field(default_factory=dict)


@contextmanager
def planned(
    snapshot: Snapshot,
    context: Context,
    only: Collection[bytes] | None = None,
    undoing: bool = False,
    progress: Progress | None = None,
) -> Iterator[Plan]:
    """The plan can be carried out for as long as the block lasts."""
    root = Path(snapshot.project)
    if os.path.realpath(root) != snapshot.project:
        raise HandrailError(f"{tilde(root)} now leads through a symlink. Remove the symlink and try again.")
    with taking.using(root, context) as now:
        now.scan(context.state, progress=progress)
        yield plan.make(taking.reopen(snapshot, context), now, only, undoing)


def carry_out(intended: Plan, snapshot: Snapshot, context: Context, progress: Progress | None = None) -> Outcome:
    """A file that has changed since the plan was made is left as it is."""
    now, changes = intended.now, intended.changes
    objects, writer = now.vault.objects, Writer(now.root, intended.then.details)
    with now.vault.lock("restore"):
        # Nothing is touched until both sides of every change have been read back whole.
        for _ in objects.contents(list({entry.oid for change in changes for entry in change[1:] if entry})):
            pass
        drop_drafts(now.vault)
        now.details.touched = [os.fsdecode(change.path) for change in changes]
        label = f"auto: before {'undoing a restore' if intended.undoing else f'restoring {snapshot.id}'}"
        outcome = Outcome(taking.save(now, context, new_id(context.store.call), label, "restore"))
        contents = objects.contents([change.new.oid for change in changes if change.new])
        for number, change in enumerate(sorted(changes, key=lambda change: change.new is not None)):
            if progress:
                progress(number, len(changes))
            try:
                if change.new:
                    writer.write(change.path, change.old, next(contents), intended.access(change))
                elif change.old:
                    writer.delete(change.path, change.old)
                outcome.done.append(change)
            except (Changed, records.Unreadable):
                outcome.failed[change.path] = "it changed meanwhile"
            except OSError as error:
                outcome.failed[change.path] = str(error.strerror)
        writer.finish()
    summary = f"{snapshot.id}: {len(outcome.done)} changed, {len(outcome.failed)} failed"
    context.record("snapshot.restored", id=snapshot.id, before=outcome.before.id, summary=summary)
    return outcome


def last(vault: Vault) -> Snapshot | None:
    """The snapshot that was taken before the latest restore."""
    return next((snapshot for snapshot in vault.snapshots() if snapshot.kind == "restore"), None)


def drop_drafts(vault: Vault) -> None:
    """The caller has the restore lock."""
    if snapshot := last(vault):
        details = vault.details(snapshot)
        Writer(Path(snapshot.project), details).drop_drafts(details.touched)
