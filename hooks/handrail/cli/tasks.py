"""`handrail task` and `handrail prd`."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from handrail.claims import registry
from handrail.cli.claims import read_patterns, read_requirements, verify_option
from handrail.cli.output import command_context, emit, json_option, say, table
from handrail.tasks import board, plan
from handrail.text import short_id, tilde


@click.group()
def task() -> None:
    """Keep a small board of tasks for sessions to claim."""


@task.command()
@click.argument("name")
@click.argument("title", default="")
@click.option("--file", "files", multiple=True, metavar="PATH_OR_GLOB", help="What claiming the task claims.")
@verify_option
@click.option("--after", multiple=True, metavar="TASK", help="A task that must be submitted first.")
def add(name: str, title: str, files: Sequence[str], commands: Sequence[str], after: Sequence[str]) -> None:
    """Put a task on the board."""
    context = command_context()
    wanted, required = read_patterns(files, context), read_requirements(commands, context)
    board.add(context, name, context.clip(title, 300), wanted, required, after)
    say(f"Added the task {name}.")


@task.command("list")
@json_option
def list_tasks(as_json: bool) -> None:
    """Show each task and whether it can be started."""
    context = command_context()
    tasks = board.tasks(context)
    owners = {claim["task"]: claim["actor"] for claim in registry.live(context.store, context.require_project().id)}
    states = board.states(tasks, owners)
    result = [
        {
            "name": each["name"],
            "title": each["title"],
            "state": states[each["name"]][0],
            "reason": states[each["name"]][1] or None,
            "owner": owners.get(each["name"]),
            "files": json.loads(each["patterns"]),
            "verify": [required["command"] for required in json.loads(each["required"])],
            "after": json.loads(each["depends"]),
        }
        for each in tasks
    ]
    rows = [
        (each["name"], each["state"], short_id(each["owner"] or ""), each["title"], each["reason"] or "")
        for each in result
    ]
    emit(
        as_json,
        result,
        table(("task", "state", "owner", "title", "why"), rows, "No tasks. Add one with `handrail task add`."),
    )


@task.command()
@click.argument("name")
@click.argument("reason", nargs=-1)
def block(name: str, reason: Sequence[str]) -> None:
    """Mark a task as blocked, and say why."""
    context = command_context()
    board.block(context, name, context.clip(" ".join(reason), 300) or "no reason given")
    say(f"Blocked the task {name}.")


@task.command()
@click.argument("name")
def unblock(name: str) -> None:
    """Lift a task's block."""
    board.block(command_context(), name, None)
    say(f"Unblocked the task {name}.")


@task.command()
@click.argument("name")
def remove(name: str) -> None:
    """Take a task off the board."""
    board.remove(command_context(), name)
    say(f"Removed the task {name}.")


@click.group()
def prd() -> None:
    """Approve the project's plan, or see whether it has changed."""


@prd.command()
@click.argument("file", type=click.Path(path_type=Path))
def approve(file: Path) -> None:
    """Mark FILE as the approved plan. Changing it makes it a draft again."""
    plan.approve(command_context(), file)
    say(f"Approved {file}. Any change to it makes it a draft again.")


@prd.command()
@json_option
def status(as_json: bool) -> None:
    """Print none, draft or approved."""
    state, file = plan.status(command_context())
    emit(as_json, {"status": state, "file": file}, f"{state}: {tilde(file)}" if file else state)
