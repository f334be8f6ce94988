"""Which sessions are not the person's own. Only their hooks can see that, so it is noted for later scans."""

import time

from handrail.clients import environment
from handrail.context import Context
from handrail.events import Event, SessionStart
from handrail.store import Store

BOT, HEADLESS = "bot", "headless"
DRAFTS_OFF = "drafts off"
ATTENDED = "attended"
"""The `sessions` table tells only of the latest run, and a script may resume the person's session."""


def current() -> str:
    """BOT, HEADLESS or nothing."""
    return HEADLESS if environment.is_headless() else BOT if environment.is_bot() else ""


def note(event: Event, context: Context) -> None:
    role = current() or ("" if context.enabled("drafts") else DRAFTS_OFF)
    if role := role or (ATTENDED if isinstance(event, SessionStart) and context.attended else ""):
        row = event.session_id, role, event.transcript_path[:4096], time.time()
        context.store.run("INSERT OR IGNORE INTO session_roles VALUES (?, ?, ?, ?)", row)


def had(store: Store, session_id: str, *roles: str) -> bool:
    rows = store.all("SELECT role FROM session_roles WHERE session_id = ?", [session_id])
    return any(row["role"] in roles for row in rows)


def is_automated(store: Store, session_id: str) -> bool:
    """Is it known to have run as a bot or headless, or only ever unattended?"""
    unattended = store.one("SELECT 1 FROM sessions WHERE id = ? AND NOT attended", [session_id])
    return bool(unattended and not had(store, session_id, ATTENDED)) or had(store, session_id, BOT, HEADLESS)
