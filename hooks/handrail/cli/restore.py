"""`handrail snapshot restore` and `undo`."""

import os
import sys
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from handrail import files
from handrail.cli.output import command_context, emit, json_option, say
from handrail.cli.progress import progress
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.project import Project
from handrail.snapshots import catalog, history, tree
from handrail.snapshots import restore as restoring
from handrail.snapshots.plan import Plan
from handrail.snapshots.tree import Difference
from handrail.snapshots.vault import Snapshot, Vault
from handrail.text import count, local_time, one_line, tilde
from handrail.trees import records

MAX_SHOWN = 200
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would change.")


@dataclass
class _Manner:
    yes: bool
    dry_run: bool
    as_json: bool


@click.command("restore")
@click.argument("name", metavar="ID")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--session-only", is_flag=True, help="Only files that the snapshot's session is known to have changed.")
@yes_option
@dry_run_option
@json_option
def restore(name: str, paths: tuple[str, ...], session_only: bool, **manner: bool) -> None:
    """Put the project's files back as a snapshot has them."""
    context = command_context()
    snapshot = catalog.find(context, name)
    only = {_inside(snapshot, path, context) for path in paths} or None
    work = None
    if session_only:
        if not snapshot.session_id:
            raise HandrailError(f"Snapshot {snapshot.id} was not taken in a session. Name the paths to restore.")
        work = history.SessionWork(snapshot, context)
        only = _common(only, set(work.own)) if only and b"" not in only else set(work.own)
    _run(snapshot, context, only, _Manner(**manner), work=work)


@click.command("undo")
@yes_option
@dry_run_option
@json_option
def undo(**manner: bool) -> None:
    """Reverse the last restore."""
    context = command_context()
    found = catalog.here(context) if catalog.root_here(context) else catalog.everywhere(context)
    before = next((snapshot for snapshot in found if snapshot.kind == "restore"), None)
    if before is None:
        raise HandrailError("There is no restore to undo. To undo a session, see `handrail timeline`.")
    touched = Vault.of(Path(before.project), context.state).details(before).touched
    _run(before, context, set(map(os.fsencode, touched)), _Manner(**manner), undoing=True)


def _run(
    snapshot: Snapshot,
    context: Context,
    only: Collection[bytes] | None,
    manner: _Manner,
    undoing: bool = False,
    work: history.SessionWork | None = None,
) -> None:
    with ExitStack() as stack:
        with progress("Reading") as report:
            plan = stack.enter_context(restoring.planned(snapshot, context, only, undoing, report))
        flags = work.flags(change.path for change in plan.changes) if work else {}
        facts: dict[str, Any] = {"id": snapshot.id, "project": snapshot.project, "restored": False, "before": None}
        facts["changes"] = [
            {"path": os.fsdecode(change.path), "action": _action(change), "flag": flags.get(change.path)}
            for change in plan.changes
        ]
        facts["kept"] = _reasons(plan.kept)
        if not manner.as_json:
            say(_preview(snapshot, plan, flags, whole=manner.dry_run))
        if not plan.changes or manner.dry_run:
            nothing = "Nothing that the session is known to have changed differs." if work else "Nothing to restore."
            emit(manner.as_json, facts, [] if plan.changes else nothing)
            return
        if not manner.yes:
            _confirm(plan, manner.as_json)
        with progress("Restoring") as report:
            outcome = restoring.carry_out(plan, snapshot, context, report)
    facts |= {"restored": not outcome.failed, "before": outcome.before.id, "failed": _reasons(outcome.failed)}
    lines = [f"Could not restore {_name(path)}: {reason}." for path, reason in outcome.failed.items()]
    lines.append(f"Restored {count(len(outcome.done), 'file')}. To reverse this, run `handrail snapshot undo`.")
    emit(manner.as_json, facts, lines)
    if outcome.failed:
        sys.exit(1)


def _confirm(plan: Plan, as_json: bool) -> None:
    try:
        agreed = not as_json and click.confirm(f"Change {count(len(plan.changes), 'file')}?")
    except click.Abort:
        agreed = False
    if not agreed:
        raise HandrailError("Nothing was changed. Add --yes to restore without being asked.")


def _preview(snapshot: Snapshot, plan: Plan, flags: dict[bytes, str], whole: bool) -> list[str]:
    rows = [(_action(change), change.path, flags.get(change.path)) for change in plan.changes]
    rows += [("keep", path, reason) for path, reason in plan.kept.items()]
    if len(rows) > MAX_SHOWN:
        rows.sort(key=lambda row: (row[1] not in flags, row[0] != "delete"))
    lines = [f"  {action:7} {_name(path)}{f'  ({note})' if note else ''}" for action, path, note in rows]
    if len(lines) > MAX_SHOWN and not whole:
        lines[MAX_SHOWN:] = [f"  and {len(lines) - MAX_SHOWN:,} more; --dry-run lists them all"]
    state = "" if snapshot.complete else ", incomplete"
    return [
        f"Restore {tilde(snapshot.project)} to {snapshot.id} ({snapshot.label}, {local_time(snapshot.created)}{state})",
        *lines,
    ]


def _inside(snapshot: Snapshot, path: str, context: Context) -> bytes:
    """A relative path is from the current folder if that is in the project, and else from the project's root."""
    root, here = Path(snapshot.project), os.path.realpath(context.cwd)
    full = os.path.normpath(os.path.join(here if files.within(here, snapshot.project) else root, path))
    plain = os.path.relpath(full, root) if files.within(full, snapshot.project) else None
    relative = plain or Project(root, "").relative(full)
    if relative is None:
        raise HandrailError(f"{path} is outside {tilde(root)}, the project of snapshot {snapshot.id}.")
    name = b"" if relative == "." else os.fsencode(relative)
    if not os.path.lexists(full) and not tree.Reader(Vault.of(root, context.state).objects, snapshot.tree).get(name):
        raise HandrailError(f"{path} is neither in snapshot {snapshot.id} nor on the disk.")
    return name


def _common(first: set[bytes], second: set[bytes]) -> set[bytes]:
    """What both cover, where a folder covers all that is in it."""
    pairs: Sequence[tuple[set[bytes], set[bytes]]] = (first, second), (second, first)
    return {path for paths, cover in pairs for path in paths if not cover.isdisjoint([path, *records.parents(path)])}


def _action(change: Difference) -> str:
    return "create" if not change.old else "delete" if not change.new else "revert"


def _reasons(reasons: dict[bytes, str]) -> list[dict[str, str]]:
    return [{"path": os.fsdecode(path), "reason": reason} for path, reason in reasons.items()]


def _name(path: bytes) -> str:
    return one_line(os.fsdecode(path), 500)
