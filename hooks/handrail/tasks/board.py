"""Tasks, and which of them can be started."""

import json
import time
from collections.abc import Collection, Sequence
from typing import Any

from handrail.context import Context
from handrail.errors import HandrailError
from handrail.store import Row
from handrail.text import printable

MAX_NAME = 100


def check_name(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME or printable(name) != name or "\n" in name:
        raise HandrailError(f"A task's name is one line of 1 to {MAX_NAME} characters.")
    return name


def add(
    context: Context, name: str, title: str, patterns: list[str], required: list[dict[str, Any]], depends: Sequence[str]
) -> None:
    """A dependency must be on the board already, so there can be no cycle."""
    with context.store.transaction():
        if find(context, check_name(name)):
            raise HandrailError(f"There is already a task {name}. Choose another name, or run `handrail task remove`.")
        for other in depends:
            require(context, other)
        lists = [json.dumps(each) for each in (patterns, required, depends)]
        row = context.require_project().id, name, title, *lists, time.time()
        context.store.run("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, NULL, ?, NULL)", row)
        context.record("task.added", task=name, summary=f"{name} {title}".strip())


def remove(context: Context, name: str) -> None:
    with context.store.transaction():
        task = require(context, name)
        if needy := [other["name"] for other in tasks(context) if name in json.loads(other["depends"])]:
            raise HandrailError(f"{', '.join(needy)} must wait for {name}. Run `handrail task remove` on that first.")
        context.store.run("DELETE FROM tasks WHERE project = ? AND name = ?", [task["project"], name])
        context.record("task.removed", task=name, summary=name)


def find(context: Context, name: str) -> Row | None:
    return context.store.one("SELECT * FROM tasks WHERE project = ? AND name = ?", [context.require_project().id, name])


def require(context: Context, name: str) -> Row:
    if task := find(context, check_name(name)):
        return task
    raise HandrailError(f"There is no task {name} in this project. `handrail task list` shows those there are.")


def tasks(context: Context) -> list[Row]:
    return context.store.all("SELECT * FROM tasks WHERE project = ? ORDER BY rowid", [context.require_project().id])


def block(context: Context, name: str, reason: str | None) -> None:
    """With no reason, unblock."""
    key = require(context, name)["project"], name
    context.store.run("UPDATE tasks SET blocked = ? WHERE project = ? AND name = ?", [reason, *key])
    context.record("task.blocked" if reason else "task.unblocked", task=name, summary=f"{name} {reason or ''}".strip())


def mark_submitted(context: Context, name: str) -> None:
    key = context.require_project().id, name
    context.store.run(
        "UPDATE tasks SET submitted = ?, blocked = NULL WHERE project = ? AND name = ?", [time.time(), *key]
    )


def states(board: list[Row], claimed: Collection[str]) -> dict[str, tuple[str, str]]:
    """Each task's state (submitted, blocked, claimed, waiting or ready), and what holds it up."""
    submitted = {task["name"] for task in board if task["submitted"]}

    def state(task: Row) -> tuple[str, str]:
        if task["submitted"]:
            return "submitted", ""
        if task["blocked"]:
            return "blocked", task["blocked"]
        if task["name"] in claimed:
            return "claimed", ""
        awaited = [name for name in json.loads(task["depends"]) if name not in submitted]
        return ("waiting", f"needs {', '.join(awaited)}") if awaited else ("ready", "")

    return {task["name"]: state(task) for task in board}
