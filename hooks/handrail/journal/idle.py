"""Wait out a quiet spell, then wake the session for its checkpoint."""

import os
import time
from contextlib import suppress

from handrail import liveness
from handrail.clients import environment
from handrail.clients.transcripts.model import Position
from handrail.clients.transcripts.reader import Transcript
from handrail.context import Context
from handrail.events import Notification, Reply
from handrail.journal import checkpoint, folding, roles

TEST = "[handrail] This is a test of the idle wake-up. Reply with the word PONG and nothing else."
POLL_SECONDS = 1.0
RESERVE_SECONDS = 25
MINUTES_AFTER_OPEN = 15


def wait(event: Notification, context: Context) -> Reply | None:
    path = event.transcript_path
    if event.kind != "idle_prompt" or not context.attended or os.environ.get("HANDRAIL_ROLE") or roles.current():
        return None
    if context.remaining() < RESERVE_SECONDS:  # only the idle script has the time to wait
        return None
    if context.dry_run:
        return Reply(notice=f"[handrail] It would wait {_seconds(context):g} s, then ask for a checkpoint.")
    # The file may be gone at any moment: the client removes old transcripts.
    with suppress(FileNotFoundError):
        later_entries = Transcript(path, Position(offset=os.path.getsize(path)))
        if not _stays_quiet(event, context) or any(later_entries):
            return None
        if _is_night(context) or not Context(event).enabled("idle"):
            return None
        from handrail.journal.render import is_prompt

        unfolded = Transcript(path, folding.mark_of(context, event.session_id).position)
        prompts = [entry.time for entry in unfolded if is_prompt(entry)]
        if prompts and context.store.once("idle", event.session_id, prompts[-1], len(prompts)):
            context.record(checkpoint.WOKE, summary="woke the session for a checkpoint")
            return Reply(wake=TEST if os.environ.get("HANDRAIL_IDLE_TEST") == "1" else checkpoint.request(context))
    return None


def _seconds(context: Context) -> float:
    seconds = float(context.config["idle.wait"])
    with suppress(ValueError):
        if (given := float(os.environ.get("HANDRAIL_IDLE_WAIT", ""))) >= 0:
            seconds = given
    return min(seconds, context.remaining() - RESERVE_SECONDS)


def _stays_quiet(event: Notification, context: Context) -> bool:
    """Take over from the session's earlier waiter and sleep. False as soon as there is no one to wake."""
    store, began = context.store, time.time()
    store.run("INSERT OR REPLACE INTO idle_waiters VALUES (?, ?, ?)", [event.session_id, store.call, began])
    client = liveness.identify(environment.client_pid(event, context.parent_pid))
    until = time.monotonic() + _seconds(context)
    while client and liveness.is_alive(*client) and _is_wanted(context, began):
        if (left := until - time.monotonic()) <= 0:
            return True
        time.sleep(min(left, POLL_SECONDS))
    return False


def _is_wanted(context: Context, began: float) -> bool:
    """No newer waiter, no new turn, no end to the session, and none that `/clear` put in its place."""
    query = """
        SELECT 1 FROM idle_waiters WHERE session_id = :id AND call = :call AND NOT EXISTS (
            SELECT 1 FROM sessions AS own LEFT JOIN sessions AS next
                ON next.pid = own.pid AND next.actor = own.actor AND next.started > own.last_seen
            WHERE own.id = :id AND (own.ended OR own.turn_started > :began OR next.id IS NOT NULL))"""
    return bool(context.store.one(query, {"id": context.session_id, "call": context.store.call, "began": began}))


def _is_night(context: Context) -> bool:
    now, close, opens = map(_minutes, (time.strftime("%H:%M"), context.config["day.close"], context.config["day.open"]))
    return now < opens + MINUTES_AFTER_OPEN or now >= close > opens


def _minutes(clock: str) -> int:
    hours, _, minutes = clock.partition(":")
    return int(hours) * 60 + int(minutes)
