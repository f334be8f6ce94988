"""Which files a tool call really changed."""

import json
import os
import time
from contextlib import ExitStack, suppress

from handrail.context import Context
from handrail.errors import StoreError
from handrail.events import AfterTool, BeforeTool
from handrail.targets import Target


def remember(event: BeforeTool, context: Context) -> None:
    """Note where a shell call starts and what its targets look like, since neither can be told afterwards."""
    if event.command is not None and context.reply.decision != "deny":
        targets = json.dumps([(target, _stamp(target.path)) for target in context.targets])
        row = event.session_id, event.tool_use_id, time.time(), context.cwd, targets
        context.store.run("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?)", row)


def find(event: AfterTool, context: Context) -> None:
    if context.before:
        stamps = json.loads(context.before["targets"])
        context.changed = [Target(*target) for target, stamp in stamps if stamp != _stamp(target[0])]
        if not event.tool_use_id:  # with no id, the next call would take this row for its own
            context.store.run("DELETE FROM calls WHERE session_id = ? AND tool_use_id = ''", [event.session_id])
    elif event.command is not None:
        context.changed = [target for target in context.targets if os.path.lexists(target.path) != target.deletes]
    elif not event.failed:
        context.changed = context.targets


def in_project(targets: list[Target], context: Context) -> dict[str, Target]:
    """The targets by their path from the project root, less the root itself and git's own files."""
    project = context.project
    named = ((project.relative(target.path), target) for target in targets) if project else ()
    return {path: target for path, target in named if path and path != "." and ".git" not in path.split("/")}


def record(event: AfterTool, context: Context) -> None:
    if context.project and (changed := in_project(context.changed, context)):
        worktree = str(context.project.root)
        with ExitStack() as batch:
            with suppress(StoreError):  # the stream's copy is written all the same
                batch.enter_context(context.store.transaction())
            for path, target in changed.items():
                context.record("file_changed", path=path, worktree=worktree, tool=event.tool, deleted=target.deletes)


def _stamp(path: str) -> list[int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_ctime_ns]
