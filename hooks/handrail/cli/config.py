"""`handrail config`."""

import json
import sys
from typing import Any

import click

from handrail import files
from handrail.cli.output import command_context, emit, json_option, say
from handrail.config import schema, user_file
from handrail.errors import HandrailError


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def config(command: click.Context, as_json: bool) -> None:
    """Show or change the settings."""
    if command.invoked_subcommand is None:
        command.invoke(show, as_json=as_json)


@config.command()
@json_option
def show(as_json: bool) -> None:
    """Print every setting in force here. The status is 1 if a file has a mistake."""
    values, problems = _in_force()
    emit(as_json, values, (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()))
    sys.exit(bool(problems))


@config.command()
@click.argument("key")
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting."""
    values, _ = _in_force()
    if key not in values:
        raise HandrailError(f"There is no setting `{key}`. {schema.suggest(key, values)}")
    value = values[key]
    emit(as_json, value, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@config.command("set")
@click.argument("key")
@click.argument("value")
def set_value(key: str, value: str) -> None:
    """Change one setting in your file. A list is TOML, or words with commas between them."""
    from handrail.config import edit

    chosen = edit.read_value(key, value)
    edit.change(user_file(), key, chosen)
    say(f"{key} = {json.dumps(chosen, ensure_ascii=False, default=str)}")
    if key.startswith(("paths.bin", "paths.state", "install.")):
        say("Run `handrail install` to apply it.")


@config.command()
@click.argument("key")
def unset(key: str) -> None:
    """Go back to a setting's default."""
    from handrail.config import edit

    before = files.read_or_empty(user_file())
    edit.change(user_file(), key, None)
    if key not in schema.defaults() and files.read_or_empty(user_file()) == before:
        raise HandrailError(f"There is no setting `{key}`. {schema.suggest(key, schema.defaults())}")
    say(f"{key} is no longer set in your file.")


@config.command()
def path() -> None:
    """Print where your file is."""
    say(str(user_file()))


@config.command()
def defaults() -> None:
    """Print every setting with its default and what it does."""
    say((files.DATA / "config.toml").read_text("utf-8").rstrip())


@config.command("edit")
def edit_file() -> None:
    """Open your file in $EDITOR, then check it."""
    files.private_folder(user_file().parent)
    click.edit(filename=str(user_file()))
    sys.exit(bool(_in_force()[1]))


def _in_force() -> tuple[dict[str, Any], tuple[str, ...]]:
    settings = command_context().config
    folders = {"paths.state": settings.state, "paths.record": settings.record, "paths.bin": settings.bin}
    return json.loads(json.dumps(settings.values | folders, default=str)), settings.problems
