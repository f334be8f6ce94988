"""Everything in a shell or MCP call that the gate has a rule for."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handrail.context import Context
from handrail.events import BeforeTool
from handrail.files import within
from handrail.gate import custom, families, queries, writes
from handrail.gate.calls import Call
from handrail.gate.holds import LOCAL, Hold, strictest
from handrail.gate.places import Places
from handrail.gate.rules import handrail, mcp
from handrail.shell.model import Command, Hop, Script, Word, Write

MAX_WORDS = 60
"""Of one command, in a message."""


class Finding(NamedTuple):
    """One command, or one redirect that belongs to none."""

    command: Command | None
    target: Word
    holds: list[Hold]
    """Those whose tier is `pass` too."""


def of_tool(event: BeforeTool, context: Context) -> list[Hold]:
    server, tool = event.mcp or ("", "")
    server = server or LOCAL
    built_in = [_hold("mcp", mcp.WHY, event.tool, Word(server), context)] if mcp.acts(tool) else []
    entries = custom.for_tool(event, context.config)
    return _exempted(built_in, entries) + _added(entries, event.tool, Word(server))


def of_script(script: Script, context: Context) -> Iterator[Finding]:
    if problem := script.problem:
        text = context.event.command if isinstance(context.event, BeforeTool) else None
        hold = _hold("unreadable", f"cannot be checked: {problem}", text or "", Word(LOCAL), context)
        yield Finding(None, Word(LOCAL), [hold])
    by_command: dict[int, list[Write]] = defaultdict(list)
    for write in script.writes:
        by_command[id(write.command)].append(write)
    places = Places(context)
    for command in script.commands:
        yield _of_command(command, by_command.pop(id(command), []), context, places)
    for write in (write for rest in by_command.values() for write in rest):
        if holds := _of_writes([write], f"> {write.path}", context, places):
            yield Finding(None, _target(write.hops), [strictest(holds)])
    if script.verified:
        yield from of_script(script.verified, context)


def text_of(command: Command) -> str:
    """The command, quoted only as far as a reader needs."""
    words = [shlex.quote(word[:300]) if " " in word or not word else word[:300] for word in command.argv[:MAX_WORDS]]
    return " ".join(["sudo", *words] if "sudo" in command.wrappers else words)


def _of_command(command: Command, written: Sequence[Write], context: Context, places: Places) -> Finding:
    call = families.call_of(command)
    target = (call and call.target()) or _target(command.hops)
    found = [*families.of_call(call), *_edits_store(call, context)] if call else []
    entries = custom.for_command(command, context.config)
    if not (found or entries or written):
        return Finding(command, target, [])
    what = text_of(command)
    holds = _exempted([_hold(family, why, what, target, context) for family, why in found], entries)
    for hold in _of_writes(written, what, context, places):
        if hold.family == "handrail":  # a rule that passes `make` must not pass `make > gate-off`
            holds.append(hold)
        elif hold.family not in ("remote", "sudo") or not found or hold.target != target:
            holds += _exempted([hold], entries)
    hosts = dict.fromkeys(hold.target for hold in holds)
    built_in = [strictest([hold for hold in holds if hold.target == host]) for host in hosts]
    return Finding(command, target, built_in + _added(entries, what, target))


def _of_writes(written: Sequence[Write], what: str, context: Context, places: Places) -> list[Hold]:
    return [
        _hold(family, why, what, _target(write.hops), context)
        for write in written
        for family, why in writes.findings(write, context, places)
        if family != "protected" or context.enabled("protect")
    ]


def _edits_store(call: Call, context: Context) -> Iterator[tuple[str, str]]:
    if call.program == "sqlite3" and call.words and not call.has("-readonly") and not queries.only_reads(call):
        path = os.path.realpath(os.path.join(call.command.cwd or "/", call.words[0].removeprefix("file:")))
        if within(path, os.path.realpath(context.state)):
            yield "handrail", handrail.WHY


def _exempted(built_in: list[Hold], entries: Sequence[custom.Entry]) -> list[Hold]:
    return [hold._replace(tier="pass") for hold in built_in] if any(entry.exempts for entry in entries) else built_in


def _added(entries: Sequence[custom.Entry], what: str, target: Word) -> list[Hold]:
    return [Hold(entry.family, entry.tier, what, entry.why, str(target), target.known) for entry in entries]


def _hold(family: str, why: str, what: str, target: Word, context: Context) -> Hold:
    tier = context.config[f"gate.families.{family}"]
    # No go may cover Handrail's own guard, or the agent could have its own request approved.
    tier = "ask" if (family, tier) == ("handrail", "review") else tier
    return Hold(family, tier, what, why, str(target), target.known)


def _target(hops: Sequence[Hop]) -> Word:
    return next((hop.target for hop in reversed(hops) if hop.target), Word(LOCAL))
