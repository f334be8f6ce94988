"""Goes: leave for one session to run one family's commands on one target, for a while."""

import time

from handrail.context import Context
from handrail.gate.holds import Hold

EVERY_TARGET = ""
"""Only the person gives such a go, and it lasts as long as the session."""


def give(context: Context, session_id: str, family: str, target: str) -> None:
    row = session_id, family.lower(), target.lower(), time.time()
    context.store.run("INSERT OR REPLACE INTO goes VALUES (?, ?, ?, ?)", row)


def end(context: Context, family: str, target: str) -> None:
    key = context.session_id, family.lower(), target.lower()
    context.store.run("DELETE FROM goes WHERE session_id = ? AND family = ? AND target = ?", key)


def covers(context: Context, hold: Hold) -> bool:
    """A target that is only known at run time accepts any go of the family."""
    query = """SELECT 1 FROM goes WHERE session_id = :session AND family = :family
               AND (target = :every OR (given > :since AND (target = :target OR NOT :known))) LIMIT 1"""
    values = {
        "session": context.session_id,
        "family": hold.family.lower(),
        "every": EVERY_TARGET,
        "since": time.time() - context.config["gate.go_minutes"] * 60,
        "target": hold.target.lower(),
        "known": hold.target_known,
    }
    return context.store.one(query, values) is not None
