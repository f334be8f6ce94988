"""`handrail log`."""

import json
from typing import Any

import click

from handrail.cli.output import command_context, emit, json_option, table
from handrail.store import Row, history
from handrail.text import local_time, short_id, timestamp


@click.command()
@click.option("--kind", default="", help="Only kinds that start with this, such as `gate` or `claim.renewed`.")
@click.option("--session", help="Only this session: its id, or the short form that listings show.")
@click.option("--all", "everywhere", is_flag=True, help="Every project, not just this one.")
@click.option("-n", "--limit", default=50, show_default=True, type=click.IntRange(1, 1_000_000), help="How many.")
@json_option
def log(kind: str, session: str | None, everywhere: bool, limit: int, as_json: bool) -> None:
    """Show the latest events: holds, changes, checks and more."""
    context = command_context()
    project = context.project.id if context.project and not everywhere else None
    # Prompts are private to their scope, which only `handrail stream show` applies.
    kinds = [each for each in history.kinds_stored(context.store) if each.startswith(kind) and each != "stream"]
    rows = history.latest(context.store, limit, kinds, project, session)
    lines = (
        [local_time(row["time"]), short_id(row["session_id"] or "-"), row["kind"], _gist(row)] for row in rows[::-1]
    )
    emit(as_json, [_as_json(row) for row in rows], table(["time", "session", "kind", "what"], lines, "No events."))


def _gist(row: Row) -> str:
    data = json.loads(row["data"])
    return str(data.get("summary") or data.get("path") or " ".join(f"{key}={value}" for key, value in data.items()))


def _as_json(row: Row) -> dict[str, Any]:
    columns = {key: row[key] for key in ("id", "kind", "session_id", "project", "actor")}
    return {**json.loads(row["data"]), **columns, "time": timestamp(row["time"])}
