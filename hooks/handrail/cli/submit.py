"""`handrail submit`."""

import os
import shlex
import sys
from typing import BinaryIO

import click

from handrail import submission
from handrail.claims import registry
from handrail.cli.output import actor_option, command_context, emit, json_option, warn
from handrail.clients.outcomes import Output
from handrail.errors import HandrailError

MAX_DESCRIPTION = 60_000


@click.command()
@click.argument("task", required=False)
@click.option("--output-file", type=click.File("rb"), help="Text to attach as a description. It never counts as proof.")
@actor_option
@json_option
def submit(task: str | None, output_file: BinaryIO | None, actor: str | None, as_json: bool) -> None:
    """Close a claim whose required checks have a fresh pass.

    TASK is a task's name or a claim's number. The summary that it prints is Markdown for a pull request.
    """
    context = command_context(actor)
    description = context.redact(_read(output_file)) if output_file else ""
    claim = submission.choose(context, task, os.environ.get("HANDRAIL_CLAIM_ID", ""))
    result = submission.submit(context, claim)
    summary = [] if result.missing else submission.markdown(result, description)
    report = {
        "submitted": not result.missing,
        "claim_id": claim["id"],
        "task": claim["task"],
        "missing": result.missing,
    }
    report |= {
        "files": result.files,
        "checks": result.checks,
        "description": description,
        "summary": "\n".join(summary),
    }
    emit(as_json, report, summary)
    if result.missing:
        lines = [f"Your {registry.name(claim)} stays open. From the project's root:"]
        for each in result.missing:
            again = f"handrail verify {'--actor ' + shlex.quote(actor) + ' ' if actor else ''}--claim {claim['id']} --"
            lines += [f"  `{each['command']}` {each['why']}.", f"    Run: {again} {_as_arguments(each['command'])}"]
        warn("\n".join(lines))
        sys.exit(1)


def _read(file: BinaryIO) -> str:
    content = file.read(MAX_DESCRIPTION + 1)
    if len(content) > MAX_DESCRIPTION:
        raise HandrailError(
            f"--output-file is over {MAX_DESCRIPTION:,} bytes, more than a pull request takes. Shorten it."
        )
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise HandrailError("--output-file is not UTF-8 text. Save it as UTF-8.")
    return "\n".join(Output(text).tail.splitlines()).rstrip().lstrip("\n")


def _as_arguments(command: str) -> str:
    needs_shell = set(command) & set("&|;<>()\n*?[{$`~#") or "=" in command.partition(" ")[0]
    return f"sh -c {shlex.quote(command)}" if needs_shell else command
