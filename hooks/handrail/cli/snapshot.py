"""`handrail snapshot`: take, list, compare, restore and prune."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from handrail.cli import restore as restoring
from handrail.cli.output import command_context, emit, json_option, table, warn
from handrail.cli.progress import progress
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.snapshots import catalog, differences, taking
from handrail.snapshots.capture import Capture
from handrail.snapshots.tree import Difference
from handrail.snapshots.vault import Vault
from handrail.text import count, local_time, one_line, printable, short_id, tilde


@click.group("snapshot")
def snapshot() -> None:
    """Take, compare and restore snapshots of the project."""


snapshot.add_command(restoring.restore)
snapshot.add_command(restoring.undo)


@snapshot.command("take")
@click.option("-m", "--message", "label", default="manual", metavar="LABEL", help="What to call it.")
@json_option
def take(label: str, as_json: bool) -> None:
    """Take a snapshot that is kept until you remove it."""
    context = command_context()
    root = context.require_project().root
    with progress("Saving") as report:
        taken = taking.take(root, context, label, report)
    left_out = Vault.of(root, context.state).details(taken).left_out
    lines = [f"Left out: {one_line(path)} ({reason})" for path, reason in sorted(left_out.items())]
    emit(as_json, taken.facts() | {"left_out": left_out}, [f"Took snapshot {taken.id}: {taken.label}", *lines])


@snapshot.command("list")
@click.option("--all", "everywhere", is_flag=True, help="Those of every project.")
@json_option
def list_(everywhere: bool, as_json: bool) -> None:
    """List the project's snapshots, newest first."""
    context = command_context()
    everywhere = everywhere or not catalog.root_here(context)
    found = catalog.everywhere(context) if everywhere else catalog.here(context)
    rows = [
        [
            each.id,
            local_time(each.created),
            short_id(each.session_id or "-"),
            *([tilde(each.project)] if everywhere else []),
            each.label if each.complete else f"(incomplete) {each.label}",
        ]
        for each in found
    ]
    header = ["id", "taken", "session", *(["project"] if everywhere else []), "label"]
    empty = "No snapshots yet. One is taken before a session's first change, or by `handrail snapshot take`."
    emit(as_json, [each.facts() for each in found], table(header, rows, empty))


@snapshot.command("diff")
@click.argument("old", metavar="[ID", required=False)
@click.argument("new", metavar="[ID]]", required=False)
@click.option("--stat", is_flag=True, help="Only name the files and count their lines.")
@json_option
def diff(old: str | None, new: str | None, stat: bool, as_json: bool) -> None:
    """Show what changed since a snapshot, or between two.

    With no id, since the newest.
    """
    context = command_context()
    first = catalog.find(context, old) if old else next(iter(catalog.here(context)), None)
    if first is None:
        raise HandrailError("There is no snapshot here to compare with. Run `handrail snapshot list --all`.")
    second = catalog.find(context, new) if new else None
    if second and second.project != first.project:
        raise HandrailError(f"{first.id} is of {tilde(first.project)} and {second.id} of {tilde(second.project)}.")
    for incomplete in (each for each in (first, second) if each and not each.complete):
        warn(f"Snapshot {incomplete.id} is incomplete, so files that it lacks are not compared.")
    with taking.using(Path(first.project), context) as after:
        before = taking.reopen(first, context)
        found, private = _compare(before, taking.reopen(second, context) if second else after, context, not second)
        counts = differences.line_counts(before.vault, found) if stat or as_json else {}
        patch = b"" if stat or as_json else differences.patch(before.vault, found, private.__contains__)
    if patch:
        click.echo(printable(os.fsdecode(patch)) if sys.stdout.isatty() else patch, nl=False)
        return
    rows = [
        {"path": os.fsdecode(each.path), "change": differences.word(each), **counts[each.path]._asdict()}
        for each in found
    ]
    emit(as_json, rows, [*map(_stat_line, rows), f"{count(len(rows), 'file')} changed." if rows else "No changes."])


def _compare(before: Capture, after: Capture, context: Context, live: bool) -> tuple[list[Difference], set[str]]:
    """The differences, and the files among them whose content is not for showing."""
    if live:
        with progress("Reading") as report:
            after.scan(context.state, progress=report)
    found = differences.since(before, after) if live else differences.between(before, after)
    names = (os.fsdecode(each.path) for each in found)
    protected = {name for name in names if context.protected.is_listed(str(before.root / name))}
    return found, {*before.extras, *after.extras, *protected}


def _stat_line(row: dict[str, Any]) -> str:
    lines = "binary" if row["added"] is None else f"+{row['added']} -{row['removed']}"
    return f"{row['change']:9} {one_line(row['path'], 500)}  {lines}"


@snapshot.command("prune")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@json_option
def prune(ids: tuple[str, ...], as_json: bool) -> None:
    """Remove old automatic snapshots, and any that you name."""
    from handrail.snapshots import pruning

    context = command_context()
    chosen = [catalog.find(context, name) for name in dict.fromkeys(ids)]
    with progress("Pruning"):
        result = pruning.prune(context, chosen)
    for folder, reason in result.unswept.items():
        warn(f"{tilde(folder)} was not swept: {reason}")
    freed = max(result.size_before - result.size, 0)
    facts = {"removed": [each.id for each in result.removed], "freed_bytes": freed, "bytes": result.size}
    line = f"Removed {count(len(result.removed), 'snapshot')} and freed {_mb(freed)}."
    line = line if result.removed or freed else "Nothing to remove."
    emit(as_json, facts, f"{line} Snapshots take {_mb(result.size)}; the limit is {_mb(result.limit)}.")


def _mb(size: int) -> str:
    return f"{size / (1 << 20):,.1f}".removesuffix(".0") + " MB"
