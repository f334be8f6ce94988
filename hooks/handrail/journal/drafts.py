"""Turning sessions into drafts: when one ends, when one was missed, and on request."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from handrail import files, sessions
from handrail.clients.transcripts import folders
from handrail.clients.transcripts.model import Entry
from handrail.clients.transcripts.reader import Transcript
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.events import Event
from handrail.journal import folding, roles
from handrail.journal.render import Renderer
from handrail.text import local_time, printable, timestamp

SETTLE_SECONDS, SETTLE_TRIES = 0.25, 12
MOST_INHERITED = 3
"""How many sessions from before Handrail was installed are drafted unasked."""


def write(event: Event, context: Context) -> None:
    roles.note(event, context)
    if event.session_id and context.attended and not roles.current() and os.path.isfile(event.transcript_path):
        _settle(event.transcript_path)
        draft(context, event.session_id, event.transcript_path)


def recover(event: Event, context: Context) -> None:
    roles.note(event, context)
    for session_id, path in [*_finished(context), *islice(_inherited(context), MOST_INHERITED)]:
        with suppress(FileNotFoundError, PermissionError):
            missed = os.path.getsize(path) != folding.mark_of(context, session_id).drafted_size
            if missed and session_id != event.session_id and not roles.had(context.store, session_id, roles.DRAFTS_OFF):
                draft(context, session_id, path)


def scan(context: Context, hours: float) -> list[Path]:
    drafted = []
    for _, session_id, path in _touched_within(hours):
        with suppress(FileNotFoundError, PermissionError):
            drafted.append(draft(context, session_id, path))
    return [path for path in drafted if path]


def transcript_of(context: Context, session_id: str) -> str:
    row = context.store.one("SELECT transcript FROM sessions WHERE id = ?", [session_id])
    if row and os.path.isfile(row["transcript"]):
        return str(row["transcript"])
    for found in folders.newest_first():
        if found.session_id == session_id:
            return found.path
    raise HandrailError(f"Session {session_id} has no transcript. `handrail draft --scan` drafts those that have one.")


def draft(caller: Context, session_id: str, path: str) -> Path | None:
    """Write what came after the session's fold mark, if it is the person's own and holds any work."""
    if roles.is_automated(caller.store, session_id):
        return None
    with folding.lock(caller):
        mark = folding.mark_of(caller, session_id)._replace(drafted_size=os.path.getsize(path))
        written = None
        if first := _first_attended(path):
            # The session's own project decides what is secret and whether to draft, not the caller's.
            cwd = os.path.join("/", printable(first.cwd))
            context = Context(Event("", "claude", session_id, cwd, {}), background=True)
            context.store = caller.store
            if context.enabled("drafts"):
                written = _write_draft(context, Transcript(path, mark.position), mark.wrapped_up)
        folding.save_mark(caller, session_id, path, mark)
    return written


def _write_draft(context: Context, transcript: Transcript, wrapped_up: bool) -> Path | None:
    with tempfile.TemporaryFile("w+", 1 << 16, "utf-8", dir=context.state) as body:
        renderer = Renderer(context, body.write)
        for entry in transcript:
            renderer.add(entry)
        unseen_bot = renderer.has_chat and not context.session
        if unseen_bot or not (renderer.prompts and renderer.tool_calls):
            return None
        fields = {
            "session": context.session_id,
            "day": local_time(renderer.started)[:10],
            "started": timestamp(renderer.started),
            "ended": timestamp(renderer.ended),
            "cwd": context.cwd,
            "transcript_lines": f"{transcript.start.line + 1}-{transcript.end.line}",
            "prompts": renderer.prompts,
            "tool_calls": renderer.tool_calls,
            "wrapped_up_in_session": wrapped_up or renderer.wrapped_up,
            "transcript": transcript.path,
            "transcript_offset": transcript.end.offset,
        }
        return _publish(folding.path_for(context, context.session_id), folding.front_matter(fields), body)


def _publish(path: Path, head: str, body: IO[str]) -> Path:
    unfinished = path.with_name(".unfinished")
    with open(unfinished, "w", encoding="utf-8", opener=files.open_private) as file:
        file.write(head)
        body.seek(0)
        shutil.copyfileobj(body, file)
    return unfinished.replace(path)


def _settle(path: str) -> None:
    """The client writes its last rows a moment after it has called the hook."""
    for _ in range(SETTLE_TRIES):
        size = os.path.getsize(path)
        time.sleep(SETTLE_SECONDS)
        if os.path.getsize(path) == size:
            return


def _first_attended(path: str) -> Entry | None:
    transcript = Transcript(path)
    return next((entry for entry in transcript if entry.attended), None) if transcript.last_activity() else None


def _finished(context: Context) -> Iterator[tuple[str, str]]:
    own_pid = context.session and context.session["pid"]
    query = "SELECT * FROM sessions WHERE attended OR id IN (SELECT session_id FROM session_roles WHERE role = ?)"
    for row in context.store.all(query, [roles.ATTENDED]):
        if os.path.isfile(row["transcript"]) and (row["pid"] == own_pid or not sessions.is_live(row)):
            yield row["id"], row["transcript"]


def _inherited(context: Context) -> Iterator[tuple[str, str]]:
    """Recent sessions that began before the hooks first ran. A later one that they missed had them switched off."""
    installed = context.store.all("SELECT coalesce(min(started), ?) FROM sessions", [time.time()])[0][0]
    for _, session_id, path in _touched_within(context.config["drafts.scan_hours"]):
        if not context.store.one("SELECT 1 FROM sessions WHERE id = ?", [session_id]):
            with suppress(OSError):
                if (first := _first_attended(path)) and first.time < installed:
                    yield session_id, path


def _touched_within(hours: float) -> list[folders.Found]:
    since = time.time() - hours * 3600
    return [found for found in folders.newest_first() if found.touched >= since]
