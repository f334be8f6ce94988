"""`handrail stream`."""

import time
from dataclasses import replace

import click

from handrail.cli.output import command_context, emit, json_option
from handrail.errors import HandrailError
from handrail.journal import messages
from handrail.journal import stream as steps
from handrail.text import count, one_line, printable, tilde, timestamp


@click.group()
def stream() -> None:
    """Read what sessions said, or leave them a note."""


@stream.command()
@click.option("--from", "speaker", default="note", show_default=True, metavar="NAME", help="Who it is from.")
@click.argument("text", nargs=-1, required=True)
@json_option
def add(speaker: str, text: tuple[str, ...], as_json: bool) -> None:
    """Leave a note for this project's sessions. Each gets it with its next prompt."""
    context, note = command_context(), printable(" ".join(text))
    if not note.strip():
        raise HandrailError('The note is empty. Run `handrail stream add "TEXT"`.')
    if not context.enabled("stream"):
        raise HandrailError("The stream is switched off, so nobody would get the note. Run `handrail on stream`.")
    where = messages.circle(context)
    messages.add(context, where, one_line(context.redact(speaker), 40), note)
    if context.store.trouble:
        raise context.store.trouble
    place = where.project or where.folder
    emit(as_json, {"place": place}, f"Noted for sessions in {tilde(place or '')}.")


@stream.command()
@click.option("--hours", type=click.FloatRange(0), default=24, show_default=True, help="How far back to look.")
@click.option("-n", "--limit", type=click.IntRange(1), default=200, show_default=True, help="The newest so many.")
@click.option("--all", "everywhere", is_flag=True, help="Every project. Not from inside a session.")
@json_option
def show(hours: float, limit: int, everywhere: bool, as_json: bool) -> None:
    """Show this project's prompts, replies and notes, oldest first."""
    context = command_context()
    where = messages.circle(context)
    if not steps.takes_part(context):
        raise HandrailError("An unattended session does not see the stream. `stream.unattended = true` lets it.")
    if everywhere and context.session_id and where.scope != "all":
        raise HandrailError("A session sees only what `stream.scope` allows. Run this in your own terminal.")
    where = replace(where, scope="all") if everywhere else where
    found = [message for message in messages.copies(context, time.time() - hours * 3600) if where.sees(message)]
    shown = found[-limit:]
    lines = [message.line() for message in shown] or [f"Nothing in the last {hours:g} hours."]
    if len(found) > limit:
        lines.insert(0, f"({count(len(found) - limit, 'earlier message')} left out: raise --limit)")
    emit(as_json, [message._asdict() | {"time": timestamp(message.time)} for message in shown], lines)
