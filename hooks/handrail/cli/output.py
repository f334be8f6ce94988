"""A command computes one result; this renders it for people or as JSON."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from handrail.context import Context
from handrail.text import one_line, printable, shorten

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
actor_option = click.option("--actor", help="Act as this name instead of HANDRAIL_ACTOR or the session.")


def command_context(actor: str | None = None) -> Context:
    """The context of the current folder and session. Mistakes in the config are shown."""
    context = Context(actor=actor)
    for problem in context.config.problems:
        warn(problem)
    return context


def emit(as_json: bool, result: Any, lines: str | Iterable[str]) -> None:
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        say(lines)


def say(lines: str | Iterable[str]) -> None:
    for line in [lines] if isinstance(lines, str) else lines:
        click.echo(printable(line))


def warn(message: str) -> None:
    click.echo(f"handrail: {printable(message)}", err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> list[str]:
    """Aligned columns, with a line for each row. On a terminal the last column is cut to fit."""
    cells = [[one_line(str(cell), 500) for cell in row] for row in rows]
    if not cells:
        return [empty]
    cells.insert(0, [title.upper() for title in header])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    room = max(shutil.get_terminal_size().columns, sum(widths[:-1]) + 2 * len(widths) + 20)
    return [shorten(line, room) for line in lines] if sys.stdout.isatty() else lines
