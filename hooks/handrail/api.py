"""Typed events and replies for your own hooks, the same under Claude Code and Codex. See docs/api.md."""

import sys
from collections.abc import Callable
from typing import TypeVar

from handrail.clients.payloads import PayloadError, parse
from handrail.clients.replies import render
from handrail.events import (
    AfterTool,
    BeforeTool,
    Client,
    Decision,
    Event,
    FileEdit,
    Notification,
    PreCompact,
    Prompt,
    Reply,
    SessionEnd,
    SessionStart,
    Stop,
    SubagentStop,
    ToolEvent,
    TurnEnd,
)

__all__ = [
    "AfterTool",
    "BeforeTool",
    "Client",
    "Decision",
    "Event",
    "FileEdit",
    "Notification",
    "PayloadError",
    "PreCompact",
    "Prompt",
    "Reply",
    "SessionEnd",
    "SessionStart",
    "Stop",
    "SubagentStop",
    "ToolEvent",
    "TurnEnd",
    "answer",
    "parse",
    "read",
    "render",
    "run",
]

_E = TypeVar("_E", bound=Event)


def read() -> Event:
    """The event that the client sent to this process."""
    return parse(sys.stdin.buffer.read())


def answer(event: Event, reply: Reply | None) -> None:
    """Give the client the reply in the form that it obeys. Call it at most once."""
    if reply and reply.wake:
        sys.stderr.write(reply.wake)
        sys.exit(2)
    sys.stdout.buffer.write(render(event, reply or Reply()))
    sys.stdout.buffer.flush()


def run(kind: type[_E], handler: Callable[[_E], Reply | None]) -> None:
    """Read the event, give it to the handler if it is of this kind, and answer.

    What the handler prints goes to standard error: a client ignores a reply that follows other text.
    """
    from contextlib import redirect_stdout

    event = read()
    with redirect_stdout(sys.stderr):
        reply = handler(event) if isinstance(event, kind) else None
    answer(event, reply)
