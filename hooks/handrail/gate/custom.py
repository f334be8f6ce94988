"""The rules that come from config: `[[gate.rules]]` and the outward commands."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from handrail.config import Config
from handrail.events import BeforeTool
from handrail.gate import calls
from handrail.shell.model import Command
from handrail.shell.patterns import matches

FAMILY = "custom"
_OUTWARD = "reaches people or devices"


class Entry(NamedTuple):
    pattern: str
    family: str
    tier: str
    why: str
    exempts: bool = False
    """It says `action = "pass"` itself. A family's setting never lets one rule lower another."""


def for_command(command: Command, config: Config) -> list[Entry]:
    by_program = _by_program(config)
    entries = [*by_program.get(command.program, ()), *by_program.get("*", ())]
    found = [entry for entry in entries if matches(command, entry.pattern)]
    if not found or calls.read(command.program, command.args, command).only_shows():
        return []
    if any(matches(command, pattern) for pattern in config["gate.outward_except"]):
        found = [entry for entry in found if entry.why is not _OUTWARD]
    return _in_force(found)


def for_tool(event: BeforeTool, config: Config) -> list[Entry]:
    """A pattern may name the tool in full, as `mcp__mail__send`, or without its server."""
    names = (event.tool, event.mcp[1]) if event.mcp else ()
    entries = (_entry(rule, "tool", config) for rule in config["gate.rules"] if rule.get("tool"))
    return _in_force([entry for entry in entries if any(fnmatchcase(name, entry.pattern) for name in names)])


def _in_force(found: Sequence[Entry]) -> list[Entry]:
    """An exemption outweighs only the rules that have a shorter pattern."""
    exempt = max((len(entry.pattern) for entry in found if entry.exempts), default=0)
    return [entry for entry in found if entry.exempts or len(entry.pattern) >= exempt + (entry.why is _OUTWARD)]


@lru_cache(maxsize=32)
def _by_program(config: Config) -> dict[str, list[Entry]]:
    entries = [_entry(rule, "command", config) for rule in config["gate.rules"] if rule.get("command")]
    entries += [Entry(name, "outward", config["gate.families.outward"], _OUTWARD) for name in config["gate.outward"]]
    by_program: dict[str, list[Entry]] = {}
    for entry in entries:
        program = entry.pattern.strip().partition(" ")[0].rpartition("/")[2]
        by_program.setdefault("*" if any(mark in program for mark in "*?[") else program, []).append(entry)
    return by_program


def _entry(rule: dict[str, str], key: str, config: Config) -> Entry:
    family = "-".join(rule.get("family", "").lower().split())[:40] or FAMILY
    tier = rule.get("action") or config.values.get(f"gate.families.{family}", "review")
    why = f"matches the rule `{rule[key]}`" + (f": {rule['reason']}" if rule.get("reason") else "")
    return Entry(rule[key], family, tier, why, rule.get("action") == "pass")
