"""Which claims are the caller's own. Claims and evidence both go by this."""

import os
import time

from handrail.context import Context
from handrail.store import Row


def open_claims(context: Context, project: str) -> list[Row]:
    """The actor's claims that are not closed, though they may have expired."""
    query = "SELECT * FROM claims INDEXED BY claims_open_by_actor WHERE actor = ? AND project = ? AND closed IS NULL"
    return context.store.all(query, [context.actor, project])


def of_session(claim: Row, context: Context) -> bool:
    """This session made it, or one that `/clear` turned into this one."""
    if claim["session_id"] == context.session_id:
        return True
    if context.session is None or not claim["session_id"]:
        return False
    if context.session["actor"] == claim["actor"] and not os.environ.get("HANDRAIL_ACTOR"):
        return True  # only `/clear` hands on an actor that nobody named
    query = "SELECT 1 FROM sessions WHERE id = ? AND end_reason = 'clear' AND pid = ? AND abs(pid_started - ?) < 1.5"
    return bool(context.store.one(query, [claim["session_id"], context.session["pid"], context.session["pid_started"]]))


def explicit_claims(context: Context, project: str) -> list[Row]:
    """The actor's live explicit claims."""
    return [claim for claim in open_claims(context, project) if claim["explicit"] and claim["expires"] > time.time()]


def working_claim(claims: list[Row], pinned: str, context: Context) -> Row | None:
    """Of the actor's explicit claims, the pinned one or else the session's only one. It is never a guess."""
    if pinned:
        # A launcher claims before the session exists, and pins the claim for it.
        named = [claim for claim in claims if str(claim["id"]) == pinned]
        held = [claim for claim in named if not claim["session_id"] or of_session(claim, context)]
    else:
        held = [claim for claim in claims if of_session(claim, context)]
    return held[0] if len(held) == 1 else None
