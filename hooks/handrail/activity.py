"""What each live session is doing, for `status` and `watch`."""

import json
from dataclasses import dataclass
from typing import Any

from handrail import overview, sessions
from handrail.claims import registry
from handrail.context import Context
from handrail.evidence import ledger
from handrail.store import Row
from handrail.text import timestamp


@dataclass(frozen=True)
class Activity:
    session: Row
    claims: list[Row]
    holding: str
    check: dict[str, Any] | None
    holds: int
    last_hold: str

    @property
    def state(self) -> str:
        return "waiting for approval" if self.session["state"] == "waiting" else str(self.session["state"])

    def as_json(self) -> dict[str, Any]:
        plain = ("id", "client", "actor", "project", "worktree", "state", "last_action")
        return {name: self.session[name] for name in plain} | {
            "last_seen": timestamp(self.session["last_seen"]),
            "claims": [claim["id"] for claim in self.claims],
            "last_check": self.check,
            "holds": self.holds,
            "last_hold": self.last_hold or None,
        }


def of_sessions(context: Context, project: str | None, trees: ledger.Trees) -> list[Activity]:
    """The live sessions of a project, or of all, in an order that does not jump about."""
    live = sorted(sessions.live(context.store, project), key=lambda row: (row["project"] or "", row["started"]))
    return [_activity(context, session, trees) for session in live]


def verdict(check: dict[str, Any]) -> str:
    return "stale" if check["result"] == "pass" and not check["fresh"] else str(check["result"])


def _activity(context: Context, session: Row, trees: ledger.Trees) -> Activity:
    own = registry.held_by(context.store, session)
    last = ledger.last_of_session(context, session["id"])
    # A key begins with its call, which may be held twice over. With max(), SQLite takes `data` from the newest row.
    query = """SELECT count(DISTINCT substr(key, 1, instr(key, ':'))) AS number, max(id), data
               FROM events INDEXED BY events_by_session WHERE session_id = ? AND kind IN ('gate.held', 'claim.sweep')"""
    held = context.store.all(query, [session["id"]])[0]
    check = ledger.as_json(context, last, trees) if last else None
    last_hold = json.loads(held["data"] or "{}").get("summary", "")
    return Activity(session, own, overview.holdings(context.store, own), check, held["number"], last_hold)
