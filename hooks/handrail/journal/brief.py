"""What a new session is told: how long the person was away, the last handoff, and the drafts that wait."""

import time
from contextlib import suppress

from handrail.clients.transcripts import folders
from handrail.clients.transcripts.reader import Transcript
from handrail.context import Context
from handrail.errors import StoreError
from handrail.events import Reply, SessionStart
from handrail.journal import folding, record, roles
from handrail.journal.quoting import quote
from handrail.text import count, shorten, tilde

HEADING = "[handrail] Session brief. This is background, true when it was written: verify it before you repeat it."
GREET = "The person has been away: greet them, and do not recite the handoff unless they ask."
LINE, HANDOFF = 400, 6000
"""Characters shown of one line of the handoff, and of all of them."""
LISTED, LEAST_READ, MOST_READ = 2000, 20, 100
"""Bounds on the transcripts looked at, so that a long history does not slow the start."""
CLOCK_SLACK = 300


def show(event: SessionStart, context: Context) -> Reply | None:
    with suppress(StoreError):
        roles.note(event, context)
    if event.source not in ("startup", "resume") or roles.current() == roles.HEADLESS:
        return None
    lines = _handoff(context)
    with suppress(StoreError):
        lines = _absence(event, context) + lines
    if waiting := len(folding.waiting(context)):
        lines.append(f"{count(waiting, 'draft')} waiting to be journaled (`handrail draft --list`).")
    return Reply(context="\n".join([HEADING, *lines])) if lines else None


def _absence(event: SessionStart, context: Context) -> list[str]:
    if not (last := _last_activity(event, context)):
        return []
    hours = max(time.time() - last, 0) / 3600
    greets = hours >= context.config["brief.greet_hours"] and context.attended
    return [f"The last interactive activity in another session was {hours:.1f} hours ago.", *[GREET] * greets]


def _last_activity(event: SessionStart, context: Context) -> float:
    """The sessions that the hooks saw come first, so that no number of unattended runs can bury them."""
    recent = "SELECT last_seen, id, transcript FROM sessions WHERE attended ORDER BY last_seen DESC LIMIT 10"
    candidates = [*context.store.all(recent), *folders.newest_first(LISTED)[:MOST_READ]]
    latest, now = 0.0, time.time()
    for number, (touched, session_id, path) in enumerate(candidates):
        # A file is never older than its last row, unless it was copied or the clock was set.
        if number >= LEAST_READ and touched < latest:
            break
        if session_id != event.session_id and path != event.transcript_path:
            with suppress(OSError):
                active = Transcript(path).last_activity() or 0
                if latest < active < now + CLOCK_SLACK and not roles.is_automated(context.store, session_id):
                    latest = active
    return latest


def _handoff(context: Context) -> list[str]:
    if not (found := record.latest_handoff(context)):
        return []
    path, text = found
    if "\0" in text:
        return [f"The newest handoff, {tilde(path)}, is not UTF-8 and cannot be shown."]
    text = context.redact(text)
    actions = record.needs_action(text)
    shown, room = [], HANDOFF
    for line in actions[: context.config["brief.handoff_lines"]]:
        shown.append(quote(shorten(line, LINE)))
        if (room := room - len(shown[-1])) < 0:
            break
    title = quote(shorten(text.partition("\n")[0], LINE))
    rest = [f"({count(len(actions) - len(shown), 'more line')} in the file)"] * (len(actions) > len(shown))
    return [f"From the newest handoff, {tilde(path)}:", title, *["> Needs action:"] * bool(shown), *shown, *rest]
