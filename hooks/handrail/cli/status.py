"""`handrail status`."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import click

from handrail import activity, overview, switches
from handrail.claims import registry
from handrail.cli.output import command_context, emit, json_option, table
from handrail.context import Context
from handrail.evidence import ledger
from handrail.project import Project
from handrail.store import Row
from handrail.text import ago, duration, one_line, short_id, tilde, timestamp

MAX_CHECKS = 5
MAX_CLAIMS = 12


@click.command()
@click.option("--hook-format", is_flag=True, help="Print only the line of counts that the banner carries.")
@json_option
def status(hook_format: bool, as_json: bool) -> None:
    """Show sessions, claims, the last checks and the last snapshot."""
    context = command_context()
    project = context.project
    claims = registry.live(context.store, project.id) if project else []
    counts = overview.counts(context, claims)
    if hook_format:
        emit(as_json, counts, overview.hook_format(counts))
        return
    result: dict[str, Any] = {"project": project and str(project.root), "overrides": context.overrides, **counts}
    result |= {"sessions": [], "claims": [], "checks": [], "snapshot": None}
    if project:
        ledger.catch_up(context)
        lines = [f"{one_line(tilde(project.root))}  {overview.hook_format(counts)}"]
    else:
        lines = [f"{one_line(tilde(context.cwd))} is not in a project; `handrail init` makes a folder one."]
    if context.overrides:
        lines.append(switches.describe(context.state, context.overrides))
    trees = ledger.Trees(context)
    lines += _sessions(context, trees, result)
    if project:
        lines += _claims(context, claims) + _checks(context, project, trees, result) + _snapshot(context, result)
    if as_json:
        result["claims"] = [registry.as_json(context.store, claim) for claim in claims]
    emit(as_json, result, lines)


def _section(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> list[str]:
    return ["", *table(header, rows, empty)]


def _place(row: Row, context: Context) -> str:
    here = context.project and row["worktree"] == str(context.project.root)
    return "here" if here else tilde(row["worktree"] or "-")


def _who(actor: str, context: Context) -> str:
    return short_id(actor) + " (you)" * (actor == context.actor)


def _sessions(context: Context, trees: ledger.Trees, result: dict[str, Any]) -> list[str]:
    live = activity.of_sessions(context, context.project.id if context.project else None, trees)
    result["sessions"] = [each.as_json() for each in live]
    rows = [
        (
            _who(row["actor"], context),
            row["client"],
            row["state"],
            _place(row, context),
            ago(row["last_seen"]),
            row["last_action"],
        )
        for row in (each.session for each in live)
    ]
    return _section(("session", "client", "state", "where", "seen", "last action"), rows, "No live sessions.")


def _claims(context: Context, claims: list[Row]) -> list[str]:
    shown = [(claim, registry.as_json(context.store, claim)) for claim in claims[-MAX_CLAIMS:]]
    rows = [
        (
            *(claim["id"], _who(claim["actor"], context), claim["task"] or ("-" if claim["explicit"] else "automatic")),
            *(_place(claim, context), duration(claim["expires"] - time.time())),
            ", ".join(each["paths"] + [f"not {part}" for part in each["except"]]),
        )
        for claim, each in shown
    ]
    more = [f"and {len(claims) - MAX_CLAIMS:,} older ones; --json has them all"] * (len(claims) > MAX_CLAIMS)
    return _section(("claim", "owner", "task", "where", "left", "files"), rows, "No claims.") + more


def _checks(context: Context, project: Project, trees: ledger.Trees, result: dict[str, Any]) -> list[str]:
    latest: dict[tuple[str, str], Row] = {}
    for row in context.store.all("SELECT * FROM evidence WHERE project = ? ORDER BY id DESC LIMIT 100", [project.id]):
        latest.setdefault((row["worktree"], row["identity"]), row)
    shown = [*latest.values()][:MAX_CHECKS]
    result["checks"] = [ledger.as_json(context, row, trees) for row in shown]
    rows = [
        (
            row["result"],
            "fresh" if each["fresh"] else "stale",
            ago(row["time"]),
            _who(row["actor"], context),
            row["command"],
        )
        for row, each in zip(shown, result["checks"], strict=True)
    ]
    return _section(("check", "tree", "when", "by", "command"), rows, "No checks are recorded.")


def _snapshot(context: Context, result: dict[str, Any]) -> list[str]:
    from handrail.snapshots.catalog import latest

    if (snapshot := latest(context)) is None:
        return ["", "No snapshots."]
    result["snapshot"] = {"id": snapshot.id, "label": snapshot.label, "created": timestamp(snapshot.created)}
    return ["", f"Last snapshot: {snapshot.id}, {ago(snapshot.created)}: {one_line(snapshot.label, 80)}"]
