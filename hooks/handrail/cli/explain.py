"""`handrail explain`: what the hooks would do, without doing it."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any

import click

from handrail import dispatch
from handrail.cli.output import emit, json_option, table, warn
from handrail.clients import payloads
from handrail.context import Context
from handrail.events import Event, Reply
from handrail.gate import judge
from handrail.gate.holds import shown, strictest
from handrail.gate.steps import waived_by
from handrail.steps import STEPS

_MEANINGS = {
    "pass": "it runs",
    "review": "it is denied until the reviewer gives a go",
    "ask": "only the person can approve it",
    "deny": "the settings forbid it",
}


@click.command()
@click.argument("command", required=False)
@click.option("--payload", type=click.File("rb"), help="Dry-run every step on a hook's JSON payload (- for stdin).")
@json_option
def explain(command: str | None, payload: IO[bytes] | None, as_json: bool) -> None:
    """Show how a command would be judged. Nothing is run.

    Give COMMAND as one quoted argument.
    """
    if payload is not None and command is None:
        event, describe = payloads.parse(payload.read(payloads.MAX_BYTES + 1)), _steps
    elif payload is None and command is not None:
        fields = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
        event, describe = payloads.parse(json.dumps(fields | {"cwd": os.getcwd()}).encode()), _commands
    else:
        raise click.UsageError("Give either a COMMAND or --payload FILE.")
    context = Context(event, dry_run=True)
    for problem in context.config.problems:
        warn(problem)
    emit(as_json, *describe(event, context))


def _commands(event: Event, context: Context) -> tuple[dict[str, Any], list[str]]:
    findings = list(judge.of_script(context.script, context)) if context.script else []
    rows = [row for finding in findings for row in _rows(finding, context)]
    holds = [hold for finding in findings for hold in finding.holds]
    tier, waiver = strictest(holds).tier if holds else "pass", waived_by(context)
    cells = ([row["tier"], row["family"] or "-", row["host"], row["command"], row["rule"] or "-"] for row in rows)
    lines = [*table(["tier", "family", "host", "command", "rule"], cells, "No commands."), ""]
    lines.append(f"Result: {tier} ({_MEANINGS[tier]}).")
    if waiver and tier != "pass":
        lines.append(f"Here it would pass all the same, because of {waiver}.")
    return {"tier": tier, "waived_by": waiver, "commands": rows}, lines


def _rows(finding: judge.Finding, context: Context) -> Iterator[dict[str, Any]]:
    for hold in finding.holds:
        command, host, rule = (shown(text, context) for text in (hold.what, hold.target, hold.why))
        yield {"command": command, "host": host, "family": hold.family, "rule": rule, "tier": hold.tier}
    if finding.command and not finding.holds:
        command, host = shown(judge.text_of(finding.command), context), shown(finding.target, context)
        yield {"command": command, "host": host, "family": None, "rule": None, "tier": "pass"}


def _steps(event: Event, context: Context) -> tuple[dict[str, Any], list[str]]:
    planned = STEPS.get(type(event), ())
    replies = dict(dispatch.run_steps(event, context, [step for step in planned if not step.background]))
    steps, lines = [], [f"{event.name or 'An unnamed event'} from {event.client}. Nothing is changed."]
    for step in planned:
        is_on = step in replies or (step.background and (not step.feature or context.enabled(step.feature)))
        state = "off" if not is_on else "background" if step.background else "ran"
        reply = replies.get(step) or Reply()
        steps.append({"step": step.name, "state": state, **asdict(reply)})
        outcome = {"off": "switched off", "background": "would run in the background"}.get(state)
        lines += _reply_lines(step.name, reply, outcome or "nothing to say")
    lines += ["", *_reply_lines("Answer", context.reply, "none")]
    return {"event": event.name, "client": event.client, "steps": steps, "answer": asdict(context.reply)}, lines


def _reply_lines(title: str, reply: Reply, silence: str) -> list[str]:
    parts = {"reason": reply.reason, "to the agent": reply.context, "to the person": reply.notice, "wake": reply.wake}
    details = [f"    {line}" for name, text in parts.items() if text for line in f"{name}: {text}".split("\n")]
    return [f"{title:28}{reply.decision or ('' if details else silence)}".rstrip(), *details]
