"""Writing evidence: a row for each check of a run."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from handrail import ownership
from handrail.clients.outcomes import Outcome, Output
from handrail.context import Context
from handrail.evidence import ledger, sources
from handrail.evidence.checks import Check
from handrail.evidence.verdicts import judge
from handrail.text import printable

LATE_SECONDS = 2
UNSEEN_CALL_SECONDS = 30
MAX_COMMAND = 2000
REDACTION_MARGIN = 4000


@dataclass(frozen=True)
class Run:
    text: str
    checks: Sequence[Check]
    outcome: Outcome
    started: float
    tool_use_id: str | None = None
    """None for `handrail verify`."""


def record(run: Run, context: Context) -> list[dict[str, Any]]:
    """Returns the rows, less those that `handrail verify` has already written."""
    verdicts = judge([(check.command.program, check.standing) for check in run.checks], run.outcome)
    new = [index for index, check in enumerate(run.checks) if not _already_recorded(check, run, context)]
    trees = ledger.Trees(context)
    # The tree comes first: an edit that it includes has then had the most time to be recorded.
    rows = {index: _row(run.checks[index], run, trees, context) | verdicts[index]._asdict() for index in new}
    with context.store.transaction():
        for index, row in rows.items():
            if not _already_recorded(run.checks[index], run, context):
                _insert(row | {"position": index}, context)
    return list(rows.values())


def excerpt(output: Output, context: Context) -> str:
    limit, tail = context.config["evidence.excerpt"], output.tail
    if len(tail) > limit + REDACTION_MARGIN:
        tail = "…" + "".join(tail[-limit - REDACTION_MARGIN :].split(None, 1)[1:])
    text = printable(context.redact(tail))
    return text if len(text) <= limit else ("…" + text[len(text) - limit + 1 :])[:limit]


def _row(check: Check, run: Run, trees: ledger.Trees, context: Context) -> dict[str, Any]:
    worktree, now = str(check.place.root), time.time()
    origin = {"run": context.store.call, "project": check.place.id, "worktree": worktree, "started": run.started}
    launch = None if run.outcome.awaited is None else sources.fingerprint(check.place.root, context)
    tree = None if check.doubt else trees[worktree]
    if tree is None:
        doubt = check.doubt or "the work tree could not be read in time"
    else:
        doubt = ledger.EDITED if ledger.edited_during(context, origin, time.time()) else _spoiled(check, run, context)
    claims = [each for each in ownership.explicit_claims(context, check.place.id) if each["worktree"] == worktree]
    claim = ownership.working_claim(claims, check.pinned, context)
    call = context.clip(run.text.strip(), MAX_COMMAND)
    whole_call = len(run.checks) == 1 and "\n" not in call and not (check.by_verify and run.tool_use_id is not None)
    return origin | {
        "source": "verify" if run.tool_use_id is None else "stand-in" if check.by_verify else "hook",
        "tool_use_id": run.tool_use_id,
        "session_id": context.session_id,
        "actor": context.actor,
        "claim_id": claim and claim["id"],
        "command": call if whole_call else context.clip(shlex.join(check.command.argv), MAX_COMMAND),
        "program": context.clip(check.command.program, 100),
        "call": call,
        "identity": check.identity,
        "whole": check.whole,
        "standing": check.standing,
        "output_sha256": run.outcome.output.sha256,
        "excerpt": excerpt(run.outcome.output, context),
        "tree": None if doubt else tree,
        "doubt": context.clip(doubt, 200),
        "time": now,
        "awaited": run.outcome.awaited,
        "sources": launch,
    }


def _spoiled(check: Check, run: Run, context: Context) -> str:
    """Why files that changed with no recorded edit may not be the check's own work. Their times decide."""
    root, ended = check.place.root, run.outcome.ended
    start_known = run.tool_use_id is None or context.before is not None
    if context.store.one("SELECT 1 FROM events WHERE key = ?", [f"{context.store.call}:formatted:1"]):
        return "a formatter rewrote a file after it"
    if check.disturbance and (not start_known or sources.changed_since(root, run.started, context, removals=True)):
        return check.disturbance
    if _had_company(check, run, context) and sources.changed_since(root, run.started, context):
        return "files changed while it and another command ran"
    # Codex reports a long command only when the agent polls it.
    if ended and time.time() - ended > LATE_SECONDS and sources.changed_since(root, ended, context, removals=True):
        return "files changed before its result was collected"
    return ""


def _had_company(check: Check, run: Run, context: Context) -> bool:
    """Did any session in this work tree begin another shell call meanwhile?"""
    query = """SELECT 1 FROM sessions INDEXED BY sessions_by_last_seen CROSS JOIN calls ON session_id = sessions.id
               WHERE last_seen >= :started AND worktree = :worktree AND time > :started LIMIT 1"""
    return bool(context.store.one(query, {"started": run.started, "worktree": str(check.place.root)}))


def _insert(row: dict[str, Any], context: Context) -> None:
    store = context.store
    if row["source"] == "verify":
        # The hook saw only the launch of this very command, and left a row in its place.
        store.run(
            """DELETE FROM evidence WHERE id = (
                   SELECT max(id) FROM evidence WHERE session_id = :session_id AND source = 'stand-in'
                   AND program = :program AND result = 'unknown' AND started <= :started
                   AND (awaited IS NOT NULL OR time > :started - 5))""",
            row,
        )
    names = ", ".join(row)
    cursor = store.run(
        f"INSERT OR IGNORE INTO evidence ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
    )
    if cursor.rowcount:
        ledger.announce(context, row | {"id": cursor.lastrowid})


def _already_recorded(check: Check, run: Run, context: Context) -> bool:
    """`handrail verify` ran within this shell call and could write."""
    if run.tool_use_id is None or not check.by_verify:
        return False
    query = """SELECT id, time FROM evidence INDEXED BY evidence_of_verify WHERE source = 'verify' AND worktree = ?
               AND started >= ? AND program = ? AND session_id = ? ORDER BY started DESC LIMIT 1"""
    since = run.started if context.before else 0
    row = context.store.one(query, [str(check.place.root), since, check.command.program, context.session_id])
    if row is None:
        return False
    # If the call's start was not seen, a run that has just ended is this call's unless another call had it.
    untaken = context.store.once("verify run", row["id"])
    return bool(context.before) or (untaken and row["time"] > run.started - UNSEEN_CALL_SECONDS)
