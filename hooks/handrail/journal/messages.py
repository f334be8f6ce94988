"""The stream's messages: who may see which, and reading them back."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from handrail.context import Context
from handrail.journal import places
from handrail.text import local_time, one_line, short_id

KIND = "stream"
_SUMMARY = 120


class Message(NamedTuple):
    time: float
    session_id: str | None
    project: str | None
    folder: str | None
    """Stands in for the project where there is none."""
    client: str | None
    """None for a note from outside any session."""
    speaker: str
    text: str

    def line(self) -> str:
        session = f" in {self.client} session {short_id(self.session_id)}" if self.session_id else ""
        return f"{local_time(self.time)} {one_line(self.speaker, 40)}{session}: {one_line(self.text, len(self.text))}"


@dataclass(frozen=True)
class Circle:
    """Where a session, or the person at the command line, writes and reads."""

    project: str | None
    folder: str | None
    client: str | None
    scope: str

    def sees(self, message: Message) -> bool:
        same_place = (message.project, message.folder) == (self.project, self.folder)
        same_client = self.scope == "project" or not (self.client and message.client) or self.client == message.client
        return self.scope == "all" or (same_place and same_client)


def circle(context: Context) -> Circle:
    project = places.project(context)
    client = context.event.client if context.event else context.session["client"] if context.session else None
    return Circle(project, None if project else places.folder(context), client, context.config["stream.scope"])


def kept(context: Context, text: str) -> str:
    return context.clip(text.strip(), context.config["stream.entry"])


def add(context: Context, where: Circle, speaker: str, text: str) -> None:
    if text := kept(context, text):
        data = {"folder": where.folder, "client": where.client, "speaker": speaker, "text": text}
        data["summary"] = one_line(f"{speaker}: {text}", _SUMMARY)
        context.store.record(KIND, context.session_id or None, where.project, context.actor, data)


def reply_text(tool: str, given: Mapping[str, Any]) -> str:
    """What a bot sends to its chat with this call. Empty for any other tool."""
    texts = (given.get(key) for key in ("text", "message", "content") if tool.endswith("__reply"))
    return next((text for text in texts if isinstance(text, str)), "")


def between(context: Context, where: Circle, after: int, last: int) -> list[Message]:
    """What other sessions wrote in this range of event ids, oldest first."""
    rows = context.store.all(
        f"SELECT * FROM events WHERE {_within(where)} AND id > :after AND id <= :last AND session_id IS NOT :session",
        {"project": where.project, "after": after, "last": last, "session": context.session_id},
    )
    found = []
    for row in sorted(rows, key=lambda row: row["id"]):
        with suppress(ValueError):
            found.append(_message({**row, "data": json.loads(row["data"])}))
    return [message for message in found if message and where.sees(message)]


def last_id_before(context: Context, where: Circle, moment: float) -> int:
    query = f"SELECT id FROM events WHERE {_within(where)} AND time < :moment ORDER BY id DESC LIMIT 1"
    row = context.store.one(query, {"project": where.project, "moment": moment})
    return int(row["id"]) if row else 0


def copies(context: Context, since: float) -> Iterator[Message]:
    """Every message since then, from the daily files, which outlast a damaged database."""
    first = time.strftime("%Y-%m-%d.jsonl", time.localtime(max(since - 86400, 0)))
    for path in sorted(path for path in (context.state / "stream").glob("*.jsonl") if path.name >= first):
        with open(path, "rb") as file:
            for line in (line for line in file if b'"speaker"' in line):
                with suppress(ValueError, RecursionError):
                    message = _message(json.loads(line))
                    if message and message.time >= since:
                        yield message


def _within(where: Circle) -> str:
    # The `+` makes SQLite walk the new ids, not the whole index of this kind.
    return f"+kind = '{KIND}'" if where.scope == "all" else f"kind = '{KIND}' AND project IS :project"


def _message(event: Any) -> Message | None:
    """None for an event of another kind, or a damaged one."""
    with suppress(KeyError, TypeError, ValueError):
        data = event["data"]
        names = event["session_id"], event["project"], data["folder"], data["client"]
        if event["kind"] == KIND and all(isinstance(name, str | None) for name in names):
            return Message(float(event["time"]), *names, str(data["speaker"]), str(data["text"]))
    return None
