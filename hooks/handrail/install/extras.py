"""The user's `[[hooks]]`, checked against each client: one bad entry would make it ignore the whole file."""

import json
from typing import Any

from handrail.config import Config
from handrail.config.schema import suggest
from handrail.errors import HandrailError
from handrail.events import Client
from handrail.install import shapes
from handrail.install.entries import Entry
from handrail.text import tilde

_OWN_FIELDS = ("event", "matcher", "clients")


def declared(config: Config, client: Client) -> list[Entry]:
    """The entries for this client. One that names no clients goes to each that supports it."""
    found: dict[str, Entry] = {}
    for number, record in enumerate(config["hooks"], 1):
        handler = {"type": "command"} | {key: value for key, value in record.items() if key not in _OWN_FIELDS}
        entry, named = Entry(record.get("event"), record.get("matcher", ""), handler), record.get("clients")
        wanted = not (fault := _fault(entry, named)) and client in (named or [client]) and not _unfit(client, entry)
        if wanted and entry.identity in found:
            fault = "it repeats an earlier entry."
        if fault:
            raise HandrailError(f"{tilde(config.file)}: [[hooks]] number {number}: {fault} Run `handrail config edit`.")
        if wanted:
            found[entry.identity] = entry
    return list(found.values())


def is_json(value: Any) -> bool:
    """TOML also has dates, inf and nan."""
    try:
        return bool(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return False


def _fault(entry: Entry, named: Any) -> str | None:
    if not isinstance(entry.event, str):
        return 'it needs an `event`, such as "Stop".'
    if not isinstance(entry.matcher, str):
        return "`matcher` must be text."
    if named is not None and not (named and isinstance(named, list) and all(n in list(shapes.NAMES) for n in named)):
        return '`clients` must be a list of "claude" and "codex".'
    if not is_json(entry.handler):
        return "it holds a value that JSON does not have, such as a date."
    if entry.script:
        return "Handrail's own scripts are installed already."
    return next(filter(None, (_unfit(client, entry) for client in named or ["claude"])), None)


def _unfit(client: Client, entry: Entry) -> str | None:
    name, kind = shapes.NAMES[client], str(entry.handler["type"])
    if entry.event not in shapes.EVENTS[client]:
        return f"{name} has no event `{entry.event}`. {suggest(entry.event, shapes.EVENTS[client])}"
    if kind not in shapes.FIELDS[client]:
        return f"{name} has no `{kind}` hooks, only {', '.join(shapes.FIELDS[client])}."
    known = ("type", *_OWN_FIELDS, *shapes.FIELDS[client][kind])
    if unknown := next((key for key in entry.handler if key not in known), None):
        return f"{name} has no field `{unknown}` in `{kind}` hooks. {suggest(unknown, known)}"
    if fault := shapes.handler_fault(client, entry.handler):
        return f"{fault}."
    empty = next((key for key in shapes.REQUIRED[kind] if not entry.handler[key].strip()), None)
    return f"`{empty}` is empty." if empty else None
