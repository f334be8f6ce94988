"""`handrail timeline`: what each session changed, and the snapshots that undo it."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from pathlib import Path
from typing import Any

import click

from handrail.cli.output import command_context, emit, json_option, warn
from handrail.cli.progress import progress
from handrail.context import Context
from handrail.errors import StoreError
from handrail.snapshots import catalog, differences, history, taking
from handrail.snapshots.tree import Difference
from handrail.snapshots.vault import Snapshot
from handrail.text import count, local_time, one_line, short_id, timestamp
from handrail.trees import records

MAX_FILES = 20
UNNAMED = "  (by a program, or by someone else)"


@dataclass
class _Session:
    snapshots: list[Snapshot] = field(default_factory=list)
    files: dict[str, history.Change] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)
    meanwhile: list[Difference] = field(default_factory=list)
    """Changes since its checkpoint that no tool call named: the work of its programs, or of somebody else."""


@click.command("timeline")
@click.option("-n", "--limit", default=10, show_default=True, type=click.IntRange(1), help="How many sessions.")
@click.option("--session", "wanted", metavar="ID", help="One session, with all its files.")
@json_option
def timeline(limit: int, wanted: str | None, as_json: bool) -> None:
    """Show what each session changed, newest first."""
    context = command_context()
    root = catalog.root_here(context) or context.require_project().root
    sessions: defaultdict[str, _Session] = defaultdict(_Session)
    snapshots = catalog.here(context)[::-1]
    for snapshot in snapshots:
        if snapshot.session_id:
            sessions[snapshot.session_id].snapshots.append(snapshot)
            sessions[snapshot.session_id].times.append(snapshot.created)
    try:
        for change in history.changes(root, context, _horizon(root, sessions, limit, wanted, context)):
            sessions[change.session_id].files[change.path] = change
            sessions[change.session_id].times.append(change.time)
    except StoreError as error:
        warn(f"{error} Only the snapshots are shown.")
    chosen = [item for item in sessions.items() if not wanted or wanted in item[0]]
    shown = sorted(chosen, key=lambda item: -max(item[1].times))[:limit]
    for _, session in shown:
        named = {os.fsencode(path) for other in sessions.values() if _overlap(session, other) for path in other.files}
        found = _span(session, snapshots, context)
        session.meanwhile = [each for each in found if named.isdisjoint([each.path, *records.parents(each.path)])]
    lines = [line for name, session in shown for line in _lines(name, session, None if wanted else MAX_FILES)]
    hint = "`handrail snapshot diff ID` shows the changes, and `handrail snapshot restore ID` undoes them."
    emit(
        as_json, [_facts(*item) for item in shown], [*lines, hint] if lines else "No session has changed this project."
    )


def _horizon(
    root: Path, with_snapshots: dict[str, _Session], limit: int, wanted: str | None, context: Context
) -> float:
    """When the earliest of the sessions that could be shown began."""
    if wanted:
        known = context.store.all("SELECT id FROM sessions WHERE instr(id, ?)", [wanted])
        names = {wanted, *(row["id"] for row in known), *(name for name in with_snapshots if wanted in name)}
    else:
        names = set()
        for change in history.newest_first(root, context):
            names.add(change.session_id)
            if len(names) == limit:
                break
        names.update(nlargest(limit, with_snapshots, key=lambda name: max(with_snapshots[name].times)))
    starts = [min(with_snapshots[name].times) for name in names & with_snapshots.keys()]
    return min([*starts, *(history.first_change(name, context) for name in names)], default=math.inf)


def _overlap(one: _Session, other: _Session) -> bool:
    return min(one.times) <= max(other.times) and min(other.times) <= max(one.times)


def _span(session: _Session, snapshots: list[Snapshot], context: Context) -> list[Difference]:
    """From the session's first snapshot to the first one after its work, or to now."""
    if not session.snapshots:
        return []
    before = taking.reopen(session.snapshots[0], context)
    if after := next((each for each in snapshots if each.created > max(session.times)), None):
        return differences.between(before, taking.reopen(after, context))
    with taking.using(before.root, context) as now, progress("Reading") as report:
        now.scan(context.state, progress=report)
        return differences.since(before, now)


def _facts(name: str, session: _Session) -> dict[str, Any]:
    return {
        "session_id": name,
        "started": timestamp(min(session.times)),
        "last_change": timestamp(max(session.times)),
        "snapshots": [snapshot.facts() for snapshot in session.snapshots],
        "meanwhile": [{"path": os.fsdecode(each.path), "change": differences.word(each)} for each in session.meanwhile],
        "files": [
            {"path": path, "deleted": change.deleted, "time": timestamp(change.time)}
            for path, change in sorted(session.files.items())
        ],
    }


def _lines(name: str, session: _Session, limit: int | None) -> Iterator[str]:
    rows = [("deleted" if change.deleted else "changed", path, "") for path, change in sorted(session.files.items())]
    rows += [(differences.word(each), os.fsdecode(each.path), UNNAMED) for each in session.meanwhile]
    yield f"{local_time(min(session.times))}  session {short_id(name)}  {count(len(rows), 'file')}"
    for snapshot in session.snapshots:
        yield f"  snapshot {snapshot.id}  {snapshot.label}{'' if snapshot.complete else ' (incomplete)'}"
    for what, path, note in rows[:limit]:
        yield f"  {what:8} {one_line(path, 500)}{note}"
    if limit and len(rows) > limit:
        yield f"  and {len(rows) - limit:,} more: `handrail timeline --session {short_id(name)}`"
    yield ""
