"""`handrail draft`."""

import math
import os
from pathlib import Path

import click

from handrail.cli.output import command_context, emit, json_option, table
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.journal import folding, roles
from handrail.text import count, tilde

PAGE_BYTES = 24_000
"""Claude Code shows the model at most 30,000 characters of a command's output."""
_AS_CONFIGURED = -1.0


@click.command()
@click.argument("session", required=False)
@click.option(
    "--scan",
    type=float,
    is_flag=False,
    flag_value=_AS_CONFIGURED,
    metavar="[HOURS]",
    help="Draft every interactive transcript touched in that time (drafts.scan_hours).",
)
@click.option("--list", "lists", is_flag=True, help="List the waiting drafts.")
@click.option("--show", metavar="DRAFT", help="Print a draft, a page at a time.")
@click.option("--page", type=click.IntRange(1), default=1, help="Which page to show.")
@click.option("--mark-folded", metavar="DRAFT", help="Record that a draft is journaled, and move it to folded/.")
@json_option
def draft(
    session: str | None,
    scan: float | None,
    lists: bool,
    show: str | None,
    page: int,
    mark_folded: str | None,
    as_json: bool,
) -> None:
    """Turn sessions into redacted drafts for the journal.

    Drafts SESSION, or the session whose shell runs the command. Outside one, it lists the waiting drafts.
    DRAFT is a draft's path, file name or session.
    """
    if sum(choice is not None for choice in (session, scan, lists or None, show, mark_folded)) > 1:
        raise click.UsageError("Give only one of SESSION, --scan, --list, --show and --mark-folded.")
    context = command_context()
    if mark_folded is not None:
        path = folding.fold(context, mark_folded)
        emit(as_json, {"path": str(path)}, f"Folded: {tilde(path)}")
    elif show is not None:
        _show(folding.find(context, show), page, as_json)
    elif scan is not None:
        _scan(context, context.config["drafts.scan_hours"] if scan == _AS_CONFIGURED else scan, as_json)
    elif not lists and (session := session or context.session_id):
        _refresh(context, session, as_json)
    else:
        _list(folding.waiting(context), "No drafts are waiting.", as_json)


def _scan(context: Context, hours: float, as_json: bool) -> None:
    from handrail.journal import drafts

    _require_on(context)
    _list(drafts.scan(context, hours), f"Nothing to draft from the last {hours:g} hours.", as_json)


def _refresh(context: Context, session_id: str, as_json: bool) -> None:
    from handrail.journal import drafts

    _require_on(context)
    is_barred = session_id == context.session_id and roles.current()
    if is_barred or not (path := drafts.draft(context, session_id, drafts.transcript_of(context, session_id))):
        emit(as_json, None, "Nothing to draft: that takes a prompt and a tool call, attended, since the last fold.")
        return
    fields = folding.describe(path)
    size = f"{count(fields['prompts'], 'prompt')}, {count(fields['tool_calls'], 'tool call')}"
    summary = f"Draft {path.stem}: {size}, {count(_pages(path), 'page')}, begun on {fields['day']}."
    emit(as_json, fields, [summary, str(path)])


def _require_on(context: Context) -> None:
    if not context.enabled("drafts"):
        raise HandrailError("Drafts are switched off. `handrail on drafts` or `drafts.enabled = true` turns them on.")


def _list(paths: list[Path], empty: str, as_json: bool) -> None:
    found = sorted(map(folding.describe, paths), key=lambda fields: str(fields.get("ended")), reverse=True)
    columns = ("day", "prompts", "tool_calls")
    rows = (
        [Path(fields["path"]).stem, *(fields.get(key, "?") for key in columns), tilde(str(fields.get("cwd", "?")))]
        for fields in found
    )
    emit(as_json, found, table(["draft", "day", "prompts", "calls", "folder"], rows, empty))


def _pages(path: Path) -> int:
    return max(math.ceil(os.path.getsize(path) / PAGE_BYTES), 1)


def _show(path: Path, page: int, as_json: bool) -> None:
    if page > (pages := _pages(path)):
        raise HandrailError(f"{tilde(path)} has {count(pages, 'page')}. Use `--page {pages}` for the last.")
    with open(path, "rb") as file:
        # Pages break at line ends: each skips the rest of the line that the one before it finished.
        file.seek((page - 1) * PAGE_BYTES)
        skipped = len(file.readline()) if page > 1 else 0
        data = file.read(PAGE_BYTES - skipped) + file.readline() if skipped <= PAGE_BYTES else b""
    text = data.decode(errors="replace")
    footer = [f"(page {page} of {pages})"] * (pages > 1)
    emit(as_json, {"path": str(path), "page": page, "pages": pages, "text": text}, [text.rstrip("\n"), *footer])
