"""`handrail claim` and `handrail release`."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

import click

from handrail import ownership
from handrail.claims import explicit, patterns, registry
from handrail.cli.output import actor_option, command_context, emit, json_option
from handrail.context import Context
from handrail.errors import HandrailError
from handrail.store import Row
from handrail.tasks import board
from handrail.text import duration, one_line

MAX_PATHS = 2000
verify_option = click.option(
    "--verify", "commands", multiple=True, metavar="COMMAND", help="A check that must pass before `handrail submit`."
)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[TASK] PATH_OR_GLOB...")
@verify_option
@click.option("--purpose", default="", help="What others are told that it is for.")
@click.option("--force", is_flag=True, help="Take over what others hold, or start a task that is not ready.")
@actor_option
@json_option
def claim(
    words: Sequence[str], commands: Sequence[str], purpose: str, force: bool, actor: str | None, as_json: bool
) -> None:
    """Claim files before working on them.

    The first word is a task if it is on the board, or if it is no file and has no slash, extension or wildcard.
    """
    context = command_context(actor)
    name = board.check_name(context.redact(words[0])) if _is_task(words[0], context) else None
    wanted, required = read_patterns(words[bool(name) :], context), read_requirements(commands, context)
    purpose = context.clip(purpose, 300)
    if name and (task := board.find(context, name)):
        _check_ready(name, force, context)
        wanted, required = [*json.loads(task["patterns"]), *wanted], [*json.loads(task["required"]), *required]
        purpose = purpose or task["title"]
    elif not wanted and not any(
        each["task"] == name for each in registry.live(context.store, context.require_project().id)
    ):
        raise HandrailError(
            f"{name} is neither a task nor a file. Add the paths to claim, or write ./{name} for a new file."
        )
    made, taken = explicit.claim(context, explicit.Request(name, wanted, required, purpose), force)
    result = registry.as_json(context.store, made)
    lease = duration(registry.lease_seconds(context, explicit=True))
    lines = [f"You hold {registry.name(made)} for {lease}: {one_line(', '.join(result['paths']), 500) or 'no files'}"]
    lines += [f"Taken over from {registry.name(each)} of {registry.owner(each)}, who will be told." for each in taken]
    lines += [f"Must pass before `handrail submit`: {command}" for command in result["verify"]]
    emit(as_json, result, lines)


@click.command()
@click.argument("words", nargs=-1, metavar="[TASK | CLAIM | PATH_OR_GLOB]...")
@actor_option
@json_option
def release(words: Sequence[str], actor: str | None, as_json: bool) -> None:
    """Give claims back.

    All of yours in this project, or the tasks, claims or files named."""
    context = command_context(actor)
    project = context.require_project().id
    with context.store.transaction():
        freed = [line for word in words for line in _release_one(word, context)]
        for held in () if words else ownership.open_claims(context, project):
            registry.close(context, held, "released")
            freed.append(registry.name(held))
    emit(as_json, {"released": freed}, [f"Released {line}." for line in freed] or "You hold no claims in this project.")


def read_patterns(words: Sequence[str], context: Context) -> list[str]:
    if len(words) > MAX_PATHS:
        raise HandrailError(f"That is over {MAX_PATHS:,} paths. Name their folder, or quote the glob.")
    return list(dict.fromkeys(patterns.from_argument(word, context.cwd, context.require_project()) for word in words))


def read_requirements(commands: Sequence[str], context: Context) -> list[dict[str, Any]]:
    if not commands:
        return []
    from handrail.evidence.identity import requirement

    return [requirement(command, context) for command in commands]


def _is_task(word: str, context: Context) -> bool:
    looks_like_path = os.path.lexists(word) or re.search(r"[/*?]|\.[A-Za-z]\w*$|^\.", word) or not word.isprintable()
    return not looks_like_path or (word.isprintable() and board.find(context, word) is not None)


def _check_ready(name: str, force: bool, context: Context) -> None:
    state, why = board.states(board.tasks(context), ())[name]
    if state != "ready" and not force:
        raise HandrailError(f"The task {name} is {state}{f' ({why})' if why else ''}. Add --force to claim it anyway.")


def _release_one(word: str, context: Context) -> list[str]:
    project = context.require_project()
    held = ownership.open_claims(context, project.id)
    if named := [each for each in held if explicit.is_named(each, word)]:
        for each in named:
            explicit.release(context, each, "released")
        return [registry.name(each) for each in named]
    pattern = patterns.from_argument(word, context.cwd, project)
    touched = [each for each in held if explicit.give_up(context, each, pattern, "released")]
    if not touched:
        raise HandrailError(f"You hold no task, claim or file {word}.{_whose(word, pattern, context)}")
    return [f"{pattern} from {registry.name(each)}" for each in touched]


def _whose(word: str, pattern: str, context: Context) -> str:
    project = context.require_project().id
    others: list[Row] = [each for each in registry.live(context.store, project) if explicit.is_named(each, word)]
    for other in others + registry.overlapping(context.store, project, pattern):
        return f" It is in {registry.name(other)} of {registry.owner(other)}; `handrail claim --force` takes it over."
    return " `handrail status` shows the claims."
