"""Who is working where: the `sessions` table, kept up by every hook call."""

import time

from handrail.clients import environment
from handrail.context import Context
from handrail.events import (
    AfterTool,
    BeforeTool,
    Event,
    Notification,
    Prompt,
    SessionEnd,
    SessionStart,
    Stop,
    ToolEvent,
)
from handrail.store import Row, Store
from handrail.text import one_line

MAX_SILENCE = 86400  # the end of a session whose process cannot be seen
_STATES = {Prompt: "working", BeforeTool: "working", AfterTool: "working", Stop: "idle", SessionEnd: "idle"}


def track(event: Event, context: Context) -> None:
    if not event.session_id:
        return
    if context.session is None or context.session["ended"] or isinstance(event, SessionStart):
        _open(event, context)
    now, project = time.time(), context.project
    ending = isinstance(event, SessionEnd)
    context.store.run(
        """UPDATE sessions SET last_seen = :now, ended = :ended, end_reason = :reason, state = coalesce(:state, state),
               project = coalesce(:project, project), worktree = coalesce(:worktree, worktree),
               turn_started = coalesce(:turn, turn_started), last_action = coalesce(:action, last_action)
           WHERE id = :id""",
        {
            "id": event.session_id,
            "now": now,
            "ended": now if ending else None,
            "reason": event.text("reason")[:40] if ending else None,
            "state": _STATES.get(type(event)),
            "project": project and project.id,
            "worktree": project and str(project.root),
            "turn": now if isinstance(event, Prompt) else None,
            "action": describe(event, context) if isinstance(event, ToolEvent) and not context.before else None,
        },
    )


def note_wait(event: BeforeTool | Notification, context: Context) -> None:
    if event.kind == "permission_prompt" if isinstance(event, Notification) else context.reply.decision == "ask":
        context.store.run("UPDATE sessions SET state = 'waiting' WHERE id = ?", [event.session_id])


def describe(event: ToolEvent, context: Context) -> str:
    """A tool call in one redacted line."""
    project = context.project
    paths = [(project and project.relative(edit.path)) or edit.path for edit in event.edits[:3]]
    return one_line(context.clip(event.command or f"{event.tool} {', '.join(paths)}", 200))


def is_live(session: Row) -> bool:
    """It has not ended, and its client is still running."""
    return not session["ended"] and has_client(session, time.time() - session["last_seen"] < MAX_SILENCE)


def has_client(row: Row, if_unknown: bool = True) -> bool:
    """Is the process that a session's or a claim's row names still running?"""
    from handrail.liveness import is_alive

    alive = None if row["pid"] is None else is_alive(row["pid"], row["pid_started"], row["pid_space"])
    return if_unknown if alive is None else alive


def live(store: Store, project: str | None = None) -> list[Row]:
    """The live sessions of one project, or of all, most recently active first."""
    where, params = ("AND project = ?", [project]) if project else ("", [])
    rows = store.all(f"SELECT * FROM sessions INDEXED BY sessions_open WHERE ended IS NULL {where}", params)
    return sorted(filter(is_live, rows), key=lambda row: -row["last_seen"])


def _open(event: Event, context: Context) -> None:
    from handrail.liveness import identify

    pid, started, space = identify(environment.client_pid(event, context.parent_pid)) or (None, None, None)
    actor = context.actor
    if isinstance(event, SessionStart) and event.source == "clear" and actor == event.session_id:
        # `/clear` gives a new id in the same process, and the work goes on.
        query = (
            "SELECT actor FROM sessions WHERE pid = ? AND abs(pid_started - ?) < 1.5 ORDER BY last_seen DESC LIMIT 1"
        )
        actor = row["actor"] if (row := context.store.one(query, [pid, started])) else actor
    context.store.run(
        """INSERT INTO sessions
               (id, client, actor, attended, transcript, pid, pid_started, pid_space, started, last_seen)
           VALUES (:id, :client, :actor, :attended, :transcript, :pid, :started, :space, :now, :now)
           ON CONFLICT (id) DO UPDATE SET actor = :actor, attended = :attended, transcript = :transcript,
               pid = :pid, pid_started = :started, pid_space = :space""",
        {
            "id": event.session_id,
            "client": event.client,
            "actor": actor,
            "attended": context.attended,
            "transcript": event.transcript_path[:4096],
            "pid": pid,
            "started": started,
            "space": space,
            "now": time.time(),
        },
    )
    del context.session
