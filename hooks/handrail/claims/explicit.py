"""Claims made ahead of time, taken over, and given back."""

import json
import time
from dataclasses import dataclass
from typing import Any

from handrail import ownership, sessions
from handrail.claims import leases, patterns, registry
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.store import Row
from handrail.text import one_line, short_id

MAX_NAMED = 10


@dataclass(frozen=True)
class Request:
    task: str | None
    patterns: list[str]
    required: list[dict[str, Any]]
    purpose: str = ""


def claim(context: Context, request: Request, force: bool) -> tuple[Row, list[Row]]:
    """Returns the claim, and those that it took something from. Asking again adds to the claim already held."""
    project, store = context.require_project(), context.store
    with store.transaction():
        rivals = _rivals(context, request)
        if rivals and not force:
            lines = [f"{wanted} overlaps {registry.describe(rival, context)}." for wanted, rival in rivals[:MAX_NAMED]]
            raise HandrailError(
                "\n".join([*lines, "Nothing was claimed. Add --force to take over; the owner is told."])
            )
        for wanted, rival in rivals:
            _take_over(context, wanted, rival, whole=bool(request.task) and rival["task"] == request.task)
        held = [each for each in ownership.explicit_claims(context, project.id) if _continues(each, request, context)]
        claim_id = held[0]["id"] if len(held) == 1 else registry.open_claim(context, True, request.task)
        _extend(context, registry.by_id(store, claim_id), request)
        made = registry.by_id(store, claim_id)
        summary = one_line(f"{registry.name(made)}: {', '.join(request.patterns)}")
        context.record("claim.made", claim_id=claim_id, task=request.task, summary=summary)
    return made, list({rival["id"]: rival for _, rival in rivals}.values())


def give_up(context: Context, held: Row, pattern: str, reason: str) -> bool:
    """Take the pattern's files out of a claim, which closes if nothing is left. False if it had none of them."""
    store = context.store
    touched = [each for each in registry.paths_of(store, held) if patterns.overlap(each, pattern)]
    for each in touched:
        if patterns.covers(pattern, each):
            store.run("DELETE FROM claim_paths WHERE claim_id = ? AND pattern = ?", [held["id"], each])
        else:
            store.run("UPDATE claims SET ceded = json_insert(ceded, '$[#]', ?) WHERE id = ?", [pattern, held["id"]])
    if touched and not registry.paths_of(store, held):
        registry.close(context, held, reason)
    return bool(touched)


def release(context: Context, held: Row, reason: str) -> None:
    """Close an explicit claim. Its files also leave the automatic claim that editing them made."""
    with context.store.transaction():
        freed = registry.paths_of(context.store, held)
        for claim in ownership.open_claims(context, held["project"]):
            for pattern in () if claim["explicit"] or claim["worktree"] != held["worktree"] else freed:
                give_up(context, claim, pattern, "released")
        registry.close(context, held, reason)


def is_named(held: Row, name: str) -> bool:
    return name in (held["task"], str(held["id"]))


def _rivals(context: Context, request: Request) -> list[tuple[str, Row]]:
    store, project = context.store, context.require_project().id
    found = [(wanted, row) for wanted in request.patterns for row in registry.overlapping(store, project, wanted)]
    if request.task:
        query = """SELECT *, created AS since FROM claims
                   WHERE project = ? AND closed IS NULL AND expires > ? AND task = ?"""
        if same_task := store.all(query, [project, time.time(), request.task]):
            found = [(wanted, row) for wanted, row in found if row["task"] != request.task]
            found += [(f"The task {request.task}", row) for row in same_task]
    return [(wanted, row) for wanted, row in found if not _is_own(row, context) and sessions.has_client(row)]


def _is_own(held: Row, context: Context) -> bool:
    return bool(held["actor"] == context.actor or (not held["explicit"] and held["session_id"] == context.session_id))


def _take_over(context: Context, wanted: str, rival: Row, whole: bool) -> None:
    if whole:
        registry.close(context, rival, "taken")
    else:
        give_up(context, rival, wanted, "taken")
    part = "" if whole else f"{one_line(wanted)} from "
    text = f"{short_id(context.actor)} took over {part}your {registry.name(rival)}. Leave that work to them."
    leases.tell(context, rival, text)


def _continues(held: Row, request: Request, context: Context) -> bool:
    if request.task:
        return bool(held["task"] == request.task)
    return ownership.of_session(held, context) and held["worktree"] == str(context.require_project().root)


def _extend(context: Context, held: Row, request: Request) -> None:
    required = {each["command"]: each for each in (*json.loads(held["required"]), *request.required)}
    ceded = [
        part for part in json.loads(held["ceded"]) if not any(patterns.covers(new, part) for new in request.patterns)
    ]
    context.store.run(
        """UPDATE claims SET session_id = ?, worktree = ?, purpose = ?, required = ?, ceded = ?,
           expires = max(expires, ?) WHERE id = ?""",
        [
            *(context.session_id or held["session_id"], str(context.require_project().root)),
            *(request.purpose or held["purpose"], json.dumps([*required.values()]), json.dumps(ceded)),
            *(time.time() + registry.lease_seconds(context, True), held["id"]),
        ],
    )
    registry.add_paths(context, held["id"], request.patterns)
