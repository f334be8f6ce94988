"""Reading evidence, and whether it still holds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handrail.context import Context
from handrail.store import Row
from handrail.text import one_line, timestamp

TREE_SECONDS = 120
EDITED = "a file was edited while it ran"
_PLAIN = ("id", "command", "result", "exit_code", "note", "claim_id", "actor", "worktree", "output_sha256", "excerpt")


class Trees(dict[str, str | None]):
    """Each work tree's content id, read once."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __missing__(self, worktree: str) -> str | None:
        from handrail.trees.identity import content_id

        seconds = min(self._context.remaining() * 0.7, TREE_SECONDS)
        self[worktree] = content_id(Path(worktree), self._context.state, seconds)
        return self[worktree]


def staleness(context: Context, row: Row, trees: Trees) -> str:
    """Why this no longer describes the work tree. Empty if it is fresh."""
    if row["tree"] is None:
        return str(row["doubt"])
    if row["result"] == "pass" and (failure := _later_failure(context, row)):
        return f"`{one_line(failure['command'], 80)}` failed after it"
    now = trees[row["worktree"]]
    return "" if now == row["tree"] else "files have changed since" if now else "the work tree cannot be read"


def edited_during(context: Context, run: Mapping[str, Any], end: float) -> bool:
    """Did another call record a change in its work tree between its start and `end`?"""
    changes = "FROM events WHERE kind = 'file_changed' AND project = :project"
    last_before = f"SELECT id {changes} AND time <= :start ORDER BY id DESC LIMIT 1"
    query = f"SELECT key, data {changes} AND time <= :end AND id > coalesce(({last_before}), 0)"
    edits = context.store.all(query, {"project": run["project"], "start": run["started"], "end": end})
    foreign = (edit for edit in edits if not edit["key"].startswith(f"{run['run']}:"))
    return any(json.loads(edit["data"])["worktree"] == run["worktree"] for edit in foreign)


def announce(context: Context, row: Mapping[str, Any]) -> None:
    data = {name: row[name] for name in ("command", "result", "exit_code", "claim_id", "output_sha256")}
    data |= {"evidence_id": row["id"], "summary": f"{row['result']}: {one_line(row['command'])}"}
    context.store.record("evidence.recorded", row["session_id"] or None, row["project"], row["actor"], data)


def catch_up(context: Context, announced: Mapping[str, int | None] | None = None) -> None:
    """Look after the background runs: in a hook the session's own, in a command the project's."""
    column, key = ("session_id", context.session_id) if context.event else ("project", context.require_project().id)
    query = f"SELECT * FROM evidence INDEXED BY evidence_awaited WHERE awaited IS NOT NULL AND {column} = ? ORDER BY id"
    if awaited := context.store.all(query, [key]):
        from handrail.evidence.background import settle

        settle(context, awaited, announced or {})


def last_of_session(context: Context, session_id: str) -> Row | None:
    """The check that ended last. Of several in one call, a failed one."""
    recent = context.store.all("SELECT * FROM evidence WHERE session_id = ? ORDER BY id DESC LIMIT 50", [session_id])
    last = max(recent, key=lambda row: row["time"], default=None)
    return last and next((row for row in recent if row["run"] == last["run"] and row["result"] == "fail"), last)


def as_json(context: Context, row: Row, trees: Trees) -> dict[str, Any]:
    stale = staleness(context, row, trees)
    return {name: row[name] for name in _PLAIN} | {
        "fresh": not stale,
        "stale_because": stale or None,
        "session_id": row["session_id"] or None,
        "tree": row["tree"],
        "time": timestamp(row["time"]),
    }


def prune(context: Context) -> None:
    context.store.run("DELETE FROM evidence WHERE time < ?", [context.kept_since()])


def _later_failure(context: Context, row: Row) -> Row | None:
    """Of the same check, with these arguments or others: they may name the same tests."""
    query = """SELECT command FROM evidence INDEXED BY evidence_failures
               WHERE result = 'fail' AND worktree = :worktree AND time >= :time AND (time > :time OR id > :id)
               AND (identity = :identity OR (whole = :whole AND tree IS NOT NULL)) LIMIT 1"""
    return context.store.one(query, dict(row))
