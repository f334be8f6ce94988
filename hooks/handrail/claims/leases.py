"""The heartbeat: a lease goes on only while its owner gets somewhere."""

import shlex
import time

from handrail import ownership
from handrail.claims import registry
from handrail.context import Context
from handrail.store import Row
from handrail.text import ago, count, one_line

PROGRESS = ("file_changed", "evidence.recorded")


def heartbeat(context: Context, project: str) -> None:
    """Renew the caller's leases that have seen progress, and close the expired ones."""
    claims = [
        claim
        for claim in ownership.open_claims(context, project)
        if claim["explicit"] or ownership.of_session(claim, context)
    ]
    progress = _last_progress(context, project) if claims else 0
    now = time.time()
    for claim in claims:
        if claim["expires"] <= now:
            expire(context, claim)
        elif progress > claim["progress"]:
            _renew(context, claim, progress)


def expire(context: Context, claim: Row) -> None:
    with context.store.transaction():
        if registry.by_id(context.store, claim["id"])["closed"]:
            return
        held = registry.paths_of(context.store, claim)
        if claim["explicit"]:
            again = shlex.join(["handrail", "claim", *filter(None, [claim["task"]]), *held[:5]])
            again += " …" * (len(held) > 5)
            advice = f"Others may have changed its files. To go on, claim them again: {one_line(again, 500)}"
        else:
            advice = f"Others may have changed its {count(len(held), 'file')}; editing one claims it again."
        tell(
            context, claim, f"Your {registry.name(claim)} expired {ago(claim['expires'])}. {advice}", claim["explicit"]
        )
        registry.close(context, claim, "expired")


def tell(context: Context, claim: Row, text: str, for_person: bool = True) -> None:
    """Leave word for the claim's owner."""
    row = claim["actor"], time.time(), text, for_person
    context.store.run("INSERT INTO claim_notices VALUES (?, ?, ?, ?, NULL)", row)


def news(context: Context) -> list[Row]:
    """The word left for the caller. Each piece is handed out once."""
    store = context.store
    unread = "actor = :actor AND (told_in IS NULL OR told_in = :call)"
    key = {"actor": context.actor, "call": store.call}
    if not store.one(f"SELECT 1 FROM claim_notices WHERE {unread}", key):
        return []
    return store.all(f"UPDATE claim_notices SET told_in = :call WHERE {unread} RETURNING text, for_person", key)


def _last_progress(context: Context, project: str) -> int:
    query = (
        "SELECT * FROM events INDEXED BY events_by_session WHERE session_id IS ? AND kind = ? ORDER BY id DESC LIMIT 1"
    )
    newest = (context.store.one(query, [context.session_id or None, kind]) for kind in PROGRESS)
    return max(
        (row["id"] for row in newest if row and (row["project"], row["actor"]) == (project, context.actor)), default=0
    )


def _renew(context: Context, claim: Row, progress: int) -> None:
    expires = max(claim["expires"], time.time() + registry.lease_seconds(context, claim["explicit"]))
    with context.store.transaction():
        update = """UPDATE claims SET expires = max(expires, :expires), progress = :progress
                    WHERE id = :id AND progress < :progress AND closed IS NULL"""
        if context.store.run(update, {"expires": expires, "progress": progress, "id": claim["id"]}).rowcount:
            context.record("claim.renewed", claim_id=claim["id"], expires=expires, summary=registry.name(claim))
