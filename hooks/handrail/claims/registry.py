"""The `claims` table: opening, finding and closing claims."""

import json
import time
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from handrail import sessions
from handrail.claims import patterns
from handrail.context import Context
from handrail.store import Row, Store
from handrail.text import ago, one_line, short_id, tilde, timestamp

_LIVE = "FROM claims WHERE project = ? AND closed IS NULL AND expires > ?"
_NEAR = """
    SELECT claims.*, pattern, since FROM (
        SELECT * FROM claim_paths WHERE project = :project AND stem IN (SELECT value FROM json_each(:above))
        UNION ALL SELECT * FROM claim_paths WHERE project = :project AND stem > :below AND stem < :beyond
    ) CROSS JOIN claims ON claims.id = claim_id WHERE expires > :now ORDER BY explicit DESC, since"""


def lease_seconds(context: Context, explicit: bool) -> float:
    return float(context.config["claims.explicit_minutes" if explicit else "claims.automatic_minutes"] * 60)


def open_claim(context: Context, explicit: bool, task: str | None = None) -> int:
    project, now = context.require_project(), time.time()
    cursor = context.store.run(
        """INSERT INTO claims (project, worktree, actor, session_id, explicit, task, created, expires, progress)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM events))""",
        [
            *(project.id, str(project.root), context.actor, context.session_id),
            *(explicit, task, now, now + lease_seconds(context, explicit)),
        ],
    )
    assert cursor.lastrowid
    return cursor.lastrowid


def add_paths(context: Context, claim_id: int, wanted: Iterable[str]) -> None:
    project, now = context.require_project().id, time.time()
    for pattern in wanted:
        row = claim_id, pattern, project, patterns.stem(pattern), now
        context.store.run("INSERT OR IGNORE INTO claim_paths VALUES (?, ?, ?, ?, ?)", row)


def by_id(store: Store, claim_id: int) -> Row:
    return store.all("SELECT * FROM claims WHERE id = ?", [claim_id])[0]


def paths_of(store: Store, claim: Row) -> list[str]:
    query = "SELECT pattern FROM claim_paths WHERE claim_id = ? ORDER BY since, pattern"
    return [row["pattern"] for row in store.all(query, [claim["id"]])]


def close(context: Context, claim: Row, reason: str) -> None:
    """`reason` is released, submitted, expired, ended or taken."""
    store = context.store
    with store.transaction():
        update = "UPDATE claims SET closed = ?, close_reason = ? WHERE id = ? AND closed IS NULL"
        if store.run(update, [time.time(), reason, claim["id"]]).rowcount:
            store.run("DELETE FROM claim_paths WHERE claim_id = ?", [claim["id"]])
            data = {"claim_id": claim["id"], "summary": f"{name(claim)} of {short_id(claim['actor'])}"}
            store.record(f"claim.{reason}", context.session_id or None, claim["project"], context.actor, data)


def overlapping(store: Store, project: str, pattern: str) -> list[Row]:
    """The live claims that share a file with the pattern, each with the `pattern` that does and `since` when."""
    stem = patterns.stem(pattern)
    above = json.dumps(["", *accumulate(stem.split("/"), "{}/{}".format)])
    below, beyond = (f"{stem}/", f"{stem}0") if stem else ("", "\U0010ffff")
    near = store.all(_NEAR, {"project": project, "above": above, "below": below, "beyond": beyond, "now": time.time()})
    found: dict[int, Row] = {}
    for row in near:
        if row["id"] not in found and patterns.overlap(row["pattern"], pattern) and not _ceded(row, pattern):
            found[row["id"]] = row
    return list(found.values())


def live(store: Store, project: str) -> list[Row]:
    claims, gone = store.all(f"SELECT * {_LIVE} ORDER BY +id", [project, time.time()]), _gone(store, project)
    return [claim for claim in claims if (claim["pid"], claim["pid_started"]) not in gone] if gone else claims


def held_by(store: Store, session: Row) -> list[Row]:
    query = f"SELECT * {_LIVE} AND (actor = ? OR session_id = ?) ORDER BY +id"
    claims = store.all(query, [session["project"], time.time(), session["actor"], session["id"]])
    return [claim for claim in claims if sessions.has_client(claim)]


def close_abandoned(context: Context, project: str) -> None:
    """Close the automatic claims whose client is gone."""
    for client in _gone(context.store, project):
        query = f"SELECT * {_LIVE} AND pid = ? AND pid_started = ?"
        for claim in context.store.all(query, [project, time.time(), *client]):
            close(context, claim, "ended")


def changed_by(store: Store, actor: str, worktree: str, session_id: str = "") -> dict[str, float]:
    """When the actor's sessions, or the one named, are last recorded to have changed each file of a work tree."""
    query = """SELECT data, max(time) AS last FROM events INDEXED BY events_by_session
               WHERE session_id IN (SELECT id FROM sessions WHERE actor = ? UNION SELECT ?) AND kind = 'file_changed'
               GROUP BY data ORDER BY last"""
    changes = ((json.loads(row["data"]), row["last"]) for row in store.all(query, [actor, session_id]))
    return {change["path"]: last for change, last in changes if change["worktree"] == worktree}


def name(claim: Row) -> str:
    return f"claim {claim['id']}" + (f" ({one_line(claim['task'], 60)})" if claim["task"] else "")


def owner(claim: Row) -> str:
    return ("session " if len(claim["actor"]) == 36 else "") + short_id(claim["actor"])


def describe(claim: Row, context: Context) -> str:
    """A row of `overlapping`: its claim, owner, age and purpose."""
    here = claim["worktree"] == str(context.require_project().root)
    place = "" if here else f" in the worktree {one_line(tilde(claim['worktree']))}"
    purpose = "" if claim["explicit"] else " by editing"
    if text := claim["purpose"] or claim["task"]:
        purpose = f" (purpose: {json.dumps(one_line(text), ensure_ascii=False)})"
    return f"{name(claim)} of {owner(claim)}{place}, made {ago(claim['since'])}{purpose}"


def as_json(store: Store, claim: Row) -> dict[str, Any]:
    return {key: claim[key] for key in ("id", "task", "purpose", "actor", "worktree")} | {
        "session_id": claim["session_id"] or None,
        "explicit": bool(claim["explicit"]),
        "paths": paths_of(store, claim),
        "except": json.loads(claim["ceded"]),
        "verify": [each["command"] for each in json.loads(claim["required"])],
        "created": timestamp(claim["created"]),
        "expires": timestamp(claim["expires"]),
    }


def prune(context: Context) -> None:
    cutoff = [context.kept_since()]
    with context.store.transaction():
        context.store.run("DELETE FROM claim_paths WHERE claim_id IN (SELECT id FROM claims WHERE expires < ?)", cutoff)
        context.store.run("DELETE FROM claims WHERE expires < ?", cutoff)
        context.store.run("DELETE FROM claim_notices WHERE time < ?", cutoff)


def _gone(store: Store, project: str) -> set[tuple[int, float]]:
    """The clients that live claims name and that no longer run."""
    clients = store.all(f"SELECT DISTINCT pid, pid_started, pid_space {_LIVE} AND pid NOT NULL", [project, time.time()])
    return {(row["pid"], row["pid_started"]) for row in clients if not sessions.has_client(row)}


def _ceded(claim: Row, pattern: str) -> bool:
    # A pattern that lies within a ceded part was claimed again afterwards.
    parts = json.loads(claim["ceded"])
    return any(patterns.covers(part, pattern) and not patterns.covers(part, claim["pattern"]) for part in parts)
