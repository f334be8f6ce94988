"""`handrail hook`: what Handrail's hooks do, for harnesses that have none of them."""

import json
import os
import sys
import time

import click

from handrail.cli.output import emit, json_option, warn
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.events import Event
from handrail.snapshots import taking
from handrail.snapshots.vault import Vault

PATIENCE = 30


@click.group("hook")
def hook() -> None:
    """Run a hook's work from another harness."""


# A usage error would exit 2, which harnesses take as "block this edit".
@hook.command("pre-edit", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@json_option
def pre_edit(as_json: bool) -> None:
    """Take the session's checkpoint, unless it has one.

    Reads JSON with `session_id` and `cwd` from standard input, and always exits 0.
    """
    try:
        result = _checkpoint(_event(sys.stdin.buffer.read()))
    except (HandrailError, OSError) as error:
        result = _skipped(str(error))
    emit(as_json, result, (f"{name}: {value}" for name, value in result.items()))


def _event(data: bytes) -> Event:
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        payload = None
    fields = Event("", "claude", "", "", payload if isinstance(payload, dict) else {})
    return Event("PreToolUse", "claude", fields.text("session_id"), fields.text("cwd") or os.getcwd(), {})


def _checkpoint(event: Event) -> dict[str, object]:
    context = Context(event)
    if not event.session_id:
        return _skipped("no session_id")
    if not (os.path.isdir(event.cwd) and context.project):
        return _skipped("not a project")
    if not context.enabled("snapshots"):
        return _skipped("snapshots are off")
    snapshot = taking.checkpoint(context.project.root, context, time.monotonic() + PATIENCE)
    if snapshot is None:
        return _skipped("already has a checkpoint")
    for note in taking.gaps(snapshot, Vault.of(context.project.root, context.state)):
        warn(note)
    names = {"snapshot_id": snapshot.id, "label": snapshot.label, "session_id": event.session_id}
    return {"action": "snapshotted", **names, "project": snapshot.project, "complete": snapshot.complete}


def _skipped(reason: str) -> dict[str, object]:
    return {"action": "skipped", "reason": reason}
