"""Codes: how the person lets one exact call through where no prompt can reach them."""

import json
import os
import time
from collections.abc import Sequence

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.events import BeforeTool
from handrail.gate import goes
from handrail.gate.holds import Hold, shown
from handrail.store import Row
from handrail.text import one_line

LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
LENGTH = 6
MAX_SHOWN = 20_000


def offer(event: BeforeTool, context: Context, reason: str, holds: Sequence[Hold] = ()) -> Row:
    """The call's `codes` row. Asking again for the same call gives the same code."""
    store, now, fingerprint = context.store, time.time(), _fingerprint(event)
    reviews = dict.fromkeys((hold.family, shown(hold.target, context)) for hold in holds if hold.tier == "review")
    with store.transaction():
        query = "SELECT * FROM codes WHERE fingerprint = ? AND expires > ? AND session_id = ? AND approved IS NULL"
        earlier = store.one(query, [fingerprint, now, event.session_id])
        row = {
            "code": earlier["code"] if earlier else _new_code(context),
            "fingerprint": fingerprint,
            "session_id": event.session_id,
            "client": event.client,
            "cwd": event.cwd,
            "shown": context.clip(_call_text(event), MAX_SHOWN),
            "reason": context.clip(reason, MAX_SHOWN),
            "reviews": earlier["reviews"] if earlier and not holds else json.dumps(list(reviews)),
            "expires": now + context.config["gate.code_minutes"] * 60,
        }
        insert = f"INSERT OR REPLACE INTO codes ({', '.join(row)}) VALUES (:{', :'.join(row)}) RETURNING *"
        return store.all(insert, row)[0]


def take(event: BeforeTool, context: Context) -> str | None:
    """Use up the approved code for this call, if there is one. Within one hook call the answer stays the same."""
    # An unattended run is over by the time the person reads its code, so an ended session's code passes to the next.
    query = """UPDATE codes SET used_by = :call WHERE code = (
                   SELECT code FROM codes WHERE fingerprint = :fingerprint AND expires > :now
                   AND approved IS NOT NULL AND coalesce(used_by, :call) = :call
                   AND (session_id = :session OR (SELECT ended FROM sessions WHERE id = session_id) IS NOT NULL)
                   ORDER BY used_by IS NULL LIMIT 1
               ) RETURNING code"""
    values = {"call": context.store.call, "fingerprint": _fingerprint(event), "session": event.session_id}
    row = context.store.one(query, values | {"now": time.time()})
    return row["code"] if row else None


def waiting(context: Context) -> list[Row]:
    return context.store.all(
        "SELECT * FROM codes WHERE approved IS NULL AND expires > ? ORDER BY expires", [time.time()]
    )


def reviews_of(row: Row) -> list[tuple[str, str]]:
    return [(family, target) for family, target in json.loads(row["reviews"])]


def approve(context: Context, code: str, whole_session: bool) -> Row:
    store, now = context.store, time.time()
    with store.transaction():
        row = store.one("SELECT * FROM codes WHERE code = ?", [one_line(code, 20).upper()])
        if row is None:
            raise HandrailError(f"There is no code {one_line(code, 20)}. `handrail allow` lists those that wait.")
        if row["used_by"] or row["expires"] <= now:
            fate = "been used" if row["used_by"] else "expired"
            raise HandrailError(f"The code {row['code']} has {fate}. Have the agent try again, which gives a new one.")
        reviews = reviews_of(row)
        if whole_session and not reviews:
            raise HandrailError(
                f"--session opens only review families, and this call needs you each time. "
                f"`handrail allow {row['code']}` lets it through once."
            )
        expires = now + context.config["gate.code_minutes"] * 60
        store.run("UPDATE codes SET approved = ?, expires = ? WHERE code = ?", [now, expires, row["code"]])
        for family, target in reviews if whole_session or row["client"] == "codex" else ():
            goes.give(context, row["session_id"], family, goes.EVERY_TARGET if whole_session else target)
        summary = f"{row['code']}{' for the session' * whole_session}: {one_line(row['shown'])}"
        context.record("gate.allowed", summary=summary, code=row["code"], held_session=row["session_id"])
    return row


def prune(context: Context) -> None:
    """Drop old codes, and the goes of sessions that are no longer kept."""
    oldest = context.kept_since()
    context.store.run("DELETE FROM codes WHERE expires < ?", [oldest])
    context.store.run("DELETE FROM goes WHERE given < ? AND session_id NOT IN (SELECT id FROM sessions)", [oldest])


def _new_code(context: Context) -> str:
    while True:
        code = "".join(LETTERS[byte % len(LETTERS)] for byte in os.urandom(LENGTH))
        if not context.store.one("SELECT 1 FROM codes WHERE code = ?", [code]):
            return code


def _fingerprint(event: BeforeTool) -> str:
    """A shell call's description and timeout may differ on a retry. Its text and folder may not."""
    from hashlib import sha256

    call = event.tool_input if event.command is None else event.command
    return sha256(json.dumps([event.cwd, event.tool, call], sort_keys=True).encode()).hexdigest()


def _call_text(event: BeforeTool) -> str:
    """An edit is shown by its files, since what it writes there may be a secret."""
    if event.command is not None:
        return event.command
    paths = ", ".join(edit.path for edit in event.edits)
    return f"{event.tool} {paths or json.dumps(event.tool_input, ensure_ascii=False)}"
