"""`handrail timeline`: what each session changed, and the snapshots that undo it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import click

from handrail.cli.output import command_context, emit, json_option, warn
from handrail.errors import StoreError
from handrail.snapshots import catalog, history
from handrail.snapshots.vault import Snapshot
from handrail.text import count, local_time, one_line, short_id, timestamp

MAX_FILES = 20


@dataclass
class _Session:
    snapshots: list[Snapshot] = field(default_factory=list)
    files: dict[str, history.Change] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)


@click.command("timeline")
@click.option("-n", "--limit", default=10, show_default=True, type=click.IntRange(1), help="How many sessions.")
@click.option("--session", "wanted", metavar="ID", help="One session, with all its files.")
@json_option
def timeline(limit: int, wanted: str | None, as_json: bool) -> None:
    """Show what each session changed, newest first."""
    context = command_context()
    root = catalog.root_here(context) or context.require_project().root
    sessions: defaultdict[str, _Session] = defaultdict(_Session)
    for snapshot in reversed(catalog.here(context)):
        if snapshot.session_id:
            sessions[snapshot.session_id].snapshots.append(snapshot)
            sessions[snapshot.session_id].times.append(snapshot.created)
    try:
        for change in history.changes(root, context):
            sessions[change.session_id].files[change.path] = change
            sessions[change.session_id].times.append(change.time)
    except StoreError as error:
        warn(f"{error} Only the snapshots are shown.")
    chosen = [item for item in sessions.items() if not wanted or wanted in item[0]]
    shown = sorted(chosen, key=lambda item: -max(item[1].times))[:limit]
    lines = [line for name, session in shown for line in _lines(name, session, None if wanted else MAX_FILES)]
    hint = "`handrail snapshot diff ID` shows every change since a snapshot, also those made by programs."
    emit(
        as_json, [_facts(*item) for item in shown], [*lines, hint] if lines else "No session has changed this project."
    )


def _facts(name: str, session: _Session) -> dict[str, Any]:
    return {
        "session_id": name,
        "started": timestamp(min(session.times)),
        "last_change": timestamp(max(session.times)),
        "snapshots": [snapshot.facts() for snapshot in session.snapshots],
        "files": [
            {"path": path, "deleted": change.deleted, "time": timestamp(change.time)}
            for path, change in sorted(session.files.items())
        ],
    }


def _lines(name: str, session: _Session, limit: int | None) -> Iterator[str]:
    yield f"{local_time(min(session.times))}  session {short_id(name)}  {count(len(session.files), 'file')}"
    for snapshot in session.snapshots:
        yield f"  snapshot {snapshot.id}  {snapshot.label}{'' if snapshot.complete else ' (incomplete)'}"
    for path, change in sorted(session.files.items())[:limit]:
        yield f"  {'deleted' if change.deleted else 'changed':8} {one_line(path, 500)}"
    if limit and len(session.files) > limit:
        yield f"  and {len(session.files) - limit:,} more: `handrail timeline --session {short_id(name)}`"
    yield ""
