"""Dropping what has been kept long enough."""

import time
from pathlib import Path

from handrail import sessions
from handrail.claims import registry
from handrail.context import Context
from handrail.events import Event
from handrail.evidence import ledger
from handrail.gate import codes
from handrail.journal import upkeep as journal_upkeep

DAY = 86400
BATCH = 2000


def prune(event: Event, context: Context) -> None:
    store, now = context.store, time.time()
    for session in store.all("SELECT * FROM sessions WHERE ended IS NULL"):
        if not sessions.is_live(session):
            end = "UPDATE sessions SET ended = last_seen, end_reason = 'gone' WHERE id = ? AND last_seen = ?"
            store.run(end, [session["id"], session["last_seen"]])
    if not store.once("upkeep", now // DAY):
        return
    cutoff = context.kept_since()
    oldest = "DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT ?) AND time < ?"
    while store.run(oldest, [BATCH, cutoff]).rowcount:
        time.sleep(0.02)  # let hooks have the lock
    store.run("DELETE FROM once WHERE time < ?", [cutoff])
    store.run("DELETE FROM calls WHERE time < ?", [now - DAY])
    store.run("DELETE FROM sessions WHERE last_seen < ? AND ended IS NOT NULL", [cutoff])
    for feature in (codes, registry, ledger, journal_upkeep):
        feature.prune(context)
    for folder in ("stream", "told"):
        _remove_older(context.state / folder, cutoff)


def _remove_older(folder: Path, cutoff: float) -> None:
    for file in folder.glob("*"):
        if file.stat().st_mtime < cutoff:
            file.unlink(missing_ok=True)
