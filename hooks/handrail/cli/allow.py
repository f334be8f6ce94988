"""`handrail allow`: the person lets a held call through."""

from collections.abc import Iterator
from typing import Any

import click

from handrail.cli.output import command_context, emit, json_option
from handrail.gate import codes, messages
from handrail.store import Row
from handrail.text import count, one_line, short_id, tilde


@click.command()
@click.argument("code", required=False)
@click.option("--session", "whole_session", is_flag=True, help="Also open its review families for that session.")
@json_option
def allow(code: str | None, whole_session: bool, as_json: bool) -> None:
    """Let a held call through once.

    Without CODE, show the calls that wait, and approve none.
    """
    if code is None and whole_session:
        raise click.UsageError("--session needs a CODE. `handrail allow` lists those that wait.")
    context = command_context()
    if code is None:
        rows = codes.waiting(context)
        lines = [line for row in rows for line in (*_describe(row, row["code"]), "")][:-1]
        emit(as_json, [_fields(row) for row in rows], lines or "No call is waiting for a code.")
        return
    row = codes.approve(context, code, whole_session)
    reviews = codes.reviews_of(row)
    lines = list(_describe(row, "Allowed once"))
    if whole_session:
        lines.append(f"Open for the rest of that session: {', '.join(dict(reviews))}.")
    elif reviews and row["client"] == "codex":
        scope = ", ".join(f"{family} on {target}" for family, target in reviews)
        lines.append(f"It also has a go for {count(context.config['gate.go_minutes'], 'minute')}: {scope}.")
    emit(as_json, _fields(row) | {"whole_session": whole_session}, [*lines, "Tell the agent to try again."])


def _describe(row: Row, title: str) -> Iterator[str]:
    yield f"{title}, for {row['client']} session {short_id(row['session_id'])} in {one_line(tilde(row['cwd']))}:"
    yield ""
    yield from (f"    {line}" for line in row["shown"].split("\n"))
    yield ""
    yield row["reason"].replace(f"{messages.QUESTION}\n", "")


def _fields(row: Row) -> dict[str, Any]:
    reviews = [{"family": family, "target": target} for family, target in codes.reviews_of(row)]
    fields = {name: row[name] for name in ("code", "session_id", "client", "cwd", "reason")}
    return fields | {"command": row["shown"], "reviews": reviews}
