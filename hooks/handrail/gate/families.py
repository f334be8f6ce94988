"""Which built-in families a command falls in."""

from collections.abc import Iterator
from functools import cache

from handrail.gate import calls
from handrail.gate.calls import Call
from handrail.gate.rule import Rule, index
from handrail.gate.rules import (
    container,
    database,
    delete,
    destroy,
    discard,
    firewall,
    github,
    handrail,
    infra,
    package,
    power,
    publish,
    push,
    remote,
    service,
    storage,
    sudo,
    vm,
)
from handrail.shell.model import Command

_IRREVERSIBLE = (handrail, destroy, database, publish, discard, delete)
_SPECIFIC = (*_IRREVERSIBLE, power, service, package, container, vm, firewall, storage, push, github, infra)
_BY_FAMILY = [(module.__name__.rpartition(".")[2], module.WHY, index(module.RULES)) for module in _SPECIFIC]
_PROGRAMS = frozenset(program for _, _, rules in _BY_FAMILY for program in rules)


def call_of(command: Command) -> Call | None:
    """None for the ordinary command that no rule could fit."""
    program, args = calls.name_of(command)
    if program.startswith(("mkfs.", "newfs_")):
        program = "mkfs"
    elif (folder := command.argv[0].rpartition("/")[0]) in _PROGRAMS and folder.startswith("/etc/"):
        program = folder
    if program in _PROGRAMS or command.hops or _as_other_user(command):
        return calls.read(program, args, command)
    return None


def of_call(call: Call) -> Iterator[tuple[str, str]]:
    """Each family with its reason. `remote` and then `sudo` apply only where nothing more specific does."""
    found = [
        (family, rule.why or why)
        for family, why, rules in _BY_FAMILY
        if (rule := next((rule for rule in rules.get(call.program, ()) if rule.holds(call)), None))
    ]
    yield from found
    if found:
        return
    if call.command.hops and any(rule.holds(call) for rule in _remote().get(call.program, ())):
        yield "remote", remote.WHY
    elif _as_other_user(call.command) and not _only_reads(call):
        yield "sudo", sudo.WHY


def _only_reads(call: Call) -> bool:
    excused = (rule.excuses(call) for _, _, rules in _BY_FAMILY for rule in rules.get(call.program, ()))
    return any(rule.fits(call) for rule in _reads().get(call.program, ())) or call.only_shows() or any(excused)


def _as_other_user(command: Command) -> bool:
    return command.program in sudo.WRAPPERS or not sudo.WRAPPERS.isdisjoint(command.wrappers)


@cache
def _remote() -> dict[str, list[Rule]]:
    return index(remote.RULES)


@cache
def _reads() -> dict[str, list[Rule]]:
    return index(sudo.READS)
