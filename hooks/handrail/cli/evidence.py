"""`handrail verify` and `handrail evidence`."""

import os
import shlex
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from handrail.cli.output import actor_option, command_context, emit, json_option, table, warn
from handrail.clients.outcomes import Outcome, Output
from handrail.context import Context
from handrail.errors import HandrailError, StoreError
from handrail.evidence import ledger
from handrail.text import ago, short_id, tilde


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option(
    "--claim", "claim_id", metavar="NUMBER", help="The claim that it belongs to, instead of HANDRAIL_CLAIM_ID."
)
@actor_option
def verify(argv: Sequence[str], claim_id: str | None, actor: str | None) -> None:
    """Run a check and record its exact result.

    Its output and exit status pass through, whether or not it can be recorded.
    """
    from handrail.evidence import runner

    context, output, started = command_context(actor), Output(), time.time()
    try:
        status = runner.run(argv, output)
    except OSError as error:
        hint = " For shell text, run `handrail verify -- sh -c 'TEXT'`." * (" " in argv[0] or "=" in argv[0])
        warn(f"Cannot run {argv[0]}: {error.strerror}.{hint}")
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
    try:
        _record(argv, Outcome(status, output), started, claim_id, context)
    except (HandrailError, OSError) as error:
        if isinstance(error, StoreError) and context.session_id:
            # Not the store's own words: Codex keeps no exit code for a failure whose output mentions its sandbox.
            warn(f"Cannot write {tilde(context.state)} from here, so Handrail's hook will record this run instead.")
        else:
            warn(f"{error} This run is not recorded.")
    sys.exit(status)


@click.command()
@click.argument("number", type=int, required=False)
@click.option("--claim", "claim_id", type=int, help="Only this claim's.")
@click.option("--session", help="Only this session's.")
@click.option("-n", "--limit", type=click.IntRange(1, 1 << 30), help="How many to show.  [default: 20; 1000 as JSON]")
@json_option
def evidence(number: int | None, claim_id: int | None, session: str | None, limit: int | None, as_json: bool) -> None:
    """List the recorded checks, or show one with its output."""
    context = command_context()
    ledger.catch_up(context)
    query = """SELECT * FROM evidence WHERE project = :project AND coalesce(id = :id, 1)
               AND (:claim IS NULL OR claim_id = :claim) AND coalesce(instr(session_id, :session), 1)
               ORDER BY id DESC LIMIT :limit"""
    chosen = {"id": number and str(number), "claim": claim_id and str(claim_id), "session": session}
    rows = context.store.all(
        query, chosen | {"project": context.require_project().id, "limit": limit or (1000 if as_json else 20)}
    )
    trees = ledger.Trees(context)
    result = [ledger.as_json(context, row, trees) for row in rows]
    if number is not None:
        if not result:
            raise HandrailError(
                f"There is no evidence {number} in this project. `handrail evidence` lists what there is."
            )
        emit(as_json, result[0], _details(result[0]))
        return
    cells = [
        (
            row["id"],
            row["result"],
            "fresh" if each["fresh"] else "stale",
            ago(row["time"]),
            short_id(row["actor"]),
            row["claim_id"] or "-",
            row["command"],
        )
        for row, each in zip(rows, result, strict=True)
    ]
    empty = (
        "No checks are recorded. An agent's are recorded as it runs them; run yours with `handrail verify -- COMMAND`."
    )
    emit(as_json, result, table(("id", "result", "tree", "when", "by", "claim", "command"), cells, empty))


def _record(argv: Sequence[str], outcome: Outcome, started: float, claim_id: str | None, context: Context) -> None:
    from handrail.claims import leases
    from handrail.evidence import checks, recording

    project = context.require_project()
    if not context.enabled("evidence"):
        raise HandrailError("Evidence is off; `handrail on evidence` turns it on.")
    text = os.fsencode(shlex.join(argv)).decode(errors="replace")
    found = checks.find(text, context.cwd, context, everything=True)
    if not found:
        raise HandrailError("That command ran no check in a project.")
    found = [replace(check, pinned=claim_id or check.pinned) for check in found]
    rows = recording.record(recording.Run(text, found, outcome, started), context)
    leases.heartbeat(context, project.id)
    for row, check in zip(rows, found, strict=True):
        if row["result"] == "unknown" or (row["result"] == "pass" and row["doubt"]):
            warn(f"This run of {row['program']} does not count: {row['note'] or row['doubt']}.")
        elif check.pinned and row["claim_id"] is None:
            warn(f"Claim {check.pinned} is not a live claim of this session here, so this run belongs to no claim.")


def _details(each: dict[str, Any]) -> list[str]:
    fields = [f"{name:14} {value}" for name, value in each.items() if name != "excerpt" and value not in (None, "")]
    return [*fields, "", each["excerpt"].rstrip()]
