"""Closing a claim on proof, with a summary for the pull request."""

import json
import re
from dataclasses import dataclass
from typing import Any

from handrail import ownership
from handrail.claims import explicit, patterns, registry
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.evidence import ledger
from handrail.store import Row
from handrail.tasks import board
from handrail.text import ago, one_line

MAX_FILES = 50


@dataclass(frozen=True)
class Submission:
    claim: Row
    files: list[str]
    checks: list[dict[str, Any]]
    """The latest run of each check that speaks for the work tree as it is, or else the last one."""
    missing: list[dict[str, str]]
    """Each required command with no fresh pass, and why."""


def choose(context: Context, name: str | None, pinned: str) -> Row:
    project = context.require_project()
    held = ownership.explicit_claims(context, project.id)
    if name:
        chosen = next((claim for claim in held if explicit.is_named(claim, name)), None)
    else:
        chosen = ownership.working_claim(held, pinned, context)
    if chosen is None and not pinned and (name or not held):
        name = name or _lost(context)
        chosen = _automatic(context, name)
    if chosen is None:
        raise HandrailError(_why_none(context, name or pinned, held))
    if chosen["worktree"] != str(project.root):
        raise HandrailError(f"Your {registry.name(chosen)} was made in {chosen['worktree']}. Submit it from there.")
    return chosen


def submit(context: Context, claim: Row) -> Submission:
    """The claim is closed if nothing is missing."""
    ledger.catch_up(context)
    trees = ledger.Trees(context)
    runs = _runs(context, claim)
    missing = [
        {"command": required["command"], "why": why}
        for required in json.loads(claim["required"])
        if (why := _lacking(context, required, runs, trees))
    ]
    best = {row["identity"]: row for row in runs}
    best |= {row["identity"]: row for row in runs if _proves(context, row, trees)}
    current = [row for row in best.values() if row["tree"] and row["tree"] == trees[row["worktree"]]]
    checks = [ledger.as_json(context, row, trees) for row in current or runs[-1:]]
    result = Submission(claim, _changed_files(context, claim), checks, missing)
    if not missing:
        _close(context, claim)
    return result


def markdown(submission: Submission, description: str) -> list[str]:
    claim, files = submission.claim, submission.files
    title = ": ".join(filter(None, (claim["task"], claim["purpose"]))) or "Changes"
    lines = ["## " + re.sub(r"([\\`*_\[\]<>&#|~@$!])", r"\\\1", one_line(title, 300)), ""]
    if description:
        fence = "`" * max(3, _longest_ticks(description) + 1)
        lines += ["### Description", "", "Supplied as text, and not verified.", "", fence, description, fence, ""]
    if files:
        more = [f"- and {len(files) - MAX_FILES:,} more"] * (len(files) > MAX_FILES)
        lines += ["### Files changed", "", *(f"- {_code(path)}" for path in files[:MAX_FILES]), *more, ""]
    lines += ["### Checks", ""]
    if not json.loads(claim["required"]):
        lines += ["None was required." if submission.checks else "None was required or recorded.", ""]
    for check in submission.checks:
        state = check["result"] + ("" if check["fresh"] else ", stale")
        lines.append(
            f"- **{state}** {_code(check['command'])} at {check['time']}, output `{check['output_sha256'][:12]}`"
        )
    if tree := next((check["tree"] for check in submission.checks if check["fresh"]), None):
        lines += ["", f"Recorded by Handrail on the work tree `{tree[:12]}`."]
    return lines


def _lost(context: Context) -> str | None:
    """The session's last explicit claim, if it expired or was taken. Its required checks are still owed."""
    query = "SELECT * FROM claims WHERE project = ? AND actor = ? AND explicit ORDER BY id DESC LIMIT 1"
    last = context.store.one(query, [context.require_project().id, context.actor])
    lost = last and ownership.of_session(last, context) and last["close_reason"] not in ("submitted", "released")
    return str(last["id"]) if last and lost else None


def _automatic(context: Context, name: str | None) -> Row | None:
    """What the session's edits claimed here, though the lease may have run out."""
    project = context.require_project()
    for claim in ownership.open_claims(context, project.id):
        here = claim["worktree"] == str(project.root) and ownership.of_session(claim, context)
        if here and not claim["explicit"] and (not name or explicit.is_named(claim, name)):
            return claim
    return None


def _runs(context: Context, claim: Row) -> list[Row]:
    """The claim's evidence, and the session's own that could not be the claim's: it came first, or none was made."""
    query = """SELECT * FROM evidence WHERE worktree = :worktree
               AND (claim_id = :id OR (session_id = :session AND actor = :actor AND (time < :created OR NOT :explicit)))
               ORDER BY time, id"""
    return context.store.all(query, dict(claim) | {"session": context.session_id})


def _proves(context: Context, row: Row, trees: ledger.Trees) -> bool:
    return row["result"] == "pass" and not ledger.staleness(context, row, trees)


def _lacking(context: Context, required: dict[str, Any], runs: list[Row], trees: ledger.Trees) -> str:
    for identity in required["identities"]:
        own = [row for row in runs if row["identity"] == identity and _bare(required["verbatim"]) in _bare(row["call"])]
        if any(_proves(context, row, trees) for row in own):
            continue
        if not own:
            return _never_ran(context, identity, runs)
        last = own[-1]
        which = f"`{one_line(last['command'], 80)}` " * (len(required["identities"]) > 1)
        if last["result"] == "pass":
            return f"{which}passed {ago(last['time'])}, but is stale: {ledger.staleness(context, last, trees)}"
        if last["result"] == "fail":
            return f"{which}failed {ago(last['time'])}"
        return f"{which}ran {ago(last['time'])} with an unknown result: {last['note']}"
    return ""


def _bare(command: str) -> str:
    """Without the quoting and spacing, which `handrail verify` never sees."""
    return " ".join(re.sub(r"""["'\\]""", "", command).split())


def _never_ran(context: Context, identity: str, runs: list[Row]) -> str:
    if near := next((row for row in reversed(runs) if identity in (row["whole"], row["identity"])), None):
        return f"has not run; `{one_line(near['command'], 80)}` is not the same check"
    query = "SELECT 1 FROM evidence WHERE session_id = ? AND identity = ?"
    return (
        "has run only outside this claim" if context.store.one(query, [context.session_id, identity]) else "has not run"
    )


def _changed_files(context: Context, claim: Row) -> list[str]:
    held = registry.paths_of(context.store, claim)
    changed = registry.changed_by(context.store, claim["actor"], claim["worktree"], claim["session_id"])
    return sorted(path for path in changed if any(patterns.overlap(pattern, path) for pattern in held))


def _close(context: Context, claim: Row) -> None:
    with context.store.transaction():
        if registry.by_id(context.store, claim["id"])["closed"]:
            raise HandrailError(f"Your {registry.name(claim)} was closed meanwhile. `handrail log` shows by whom.")
        explicit.release(context, claim, "submitted")
        if claim["task"]:
            board.mark_submitted(context, claim["task"])


def _why_none(context: Context, name: str, held: list[Row]) -> str:
    query = "SELECT * FROM claims WHERE project = ? AND explicit AND (task = ? OR id = ?) ORDER BY id DESC LIMIT 1"
    claim = context.store.one(query, [context.require_project().id, name, name]) if name else None
    if claim is None and held and not name:
        return (
            f"Say which: {', '.join(map(registry.name, held))}. Run `handrail submit TASK`, or give the claim's number."
        )
    if claim is None:
        return f"You hold no claim {name}".strip() + ". Make one with `handrail claim PATH --verify COMMAND`."
    if claim["closed"] or claim["actor"] == context.actor:
        state = claim["close_reason"] or ("held by another session" if claim in held else "expired")
        return f"Cannot submit {registry.name(claim)}: it is {state}. Run `handrail claim` to take it up again."
    return f"Cannot submit {registry.name(claim)}: {registry.owner(claim)} holds it. `handrail claim --force` takes it."


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _code(text: str) -> str:
    text = one_line(text, 500)
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
