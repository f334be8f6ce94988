"""`handrail journal`."""

import sys
import time
from datetime import datetime

import click

from handrail.cli.output import command_context, emit, json_option
from handrail.errors import HandrailError
from handrail.files import read_or_empty
from handrail.journal import record
from handrail.text import tilde

day_option = click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="Another day than today.")


@click.group()
def journal() -> None:
    """Write and read journal entries and handoffs."""


@journal.command()
@day_option
@json_option
def add(day: datetime | None, as_json: bool) -> None:
    """Add standard input to the day's journal, redacted."""
    path = record.add_entry(command_context(), _name(day), _input("add"))
    emit(as_json, {"path": str(path)}, f"Added to {tilde(path)}.")


@journal.command()
@click.option("--show", "shows", is_flag=True, help="Print the current handoff instead.")
@json_option
def handoff(shows: bool, as_json: bool) -> None:
    """Save standard input as the handoff for this project's next session.

    It is Markdown: a title line, then sections. The next session is shown the title and `## Needs action`.
    """
    context = command_context()
    if not shows:
        path = record.write_handoff(context, _input("handoff"))
        emit(as_json, {"path": str(path)}, f"Wrote {tilde(path)}.")
    elif found := record.latest_handoff(context):
        text = context.redact(found[1])
        emit(as_json, {"path": str(found[0]), "text": text}, text)
    else:
        emit(as_json, None, "This project has no handoff yet.")


@journal.command()
@day_option
@json_option
def show(day: datetime | None, as_json: bool) -> None:
    """Print the day's journal."""
    path = record.day_file(command_context(), _name(day))
    text = read_or_empty(path).decode("utf-8-sig", "replace").strip()
    emit(as_json, {"path": str(path), "text": text}, text or f"The journal has nothing for {_name(day)}.")


def _name(day: datetime | None) -> str:
    return day.date().isoformat() if day else time.strftime("%Y-%m-%d")


def _input(command: str) -> str:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(record.MAX_BYTES + 1)
    if len(data) > record.MAX_BYTES:
        raise HandrailError("Standard input is over 1 MB, so nothing was written. Send a summary instead.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HandrailError("Standard input is not UTF-8, so nothing was written. Convert it with `iconv`.") from error
    if not text.strip():
        raise HandrailError(f"There is no text on standard input. Run `handrail journal {command} < FILE`.")
    return text
