"""The user's `[[rules]]`: conditions on a tool call, and what to say or run when they hold."""

import os
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from handrail import globs
from handrail.config import Config
from handrail.context import Context
from handrail.edits import programs
from handrail.events import AfterTool, BeforeTool, Reply, ToolEvent
from handrail.faults import tell_once
from handrail.shell import patterns
from handrail.targets import Target
from handrail.text import one_line

if TYPE_CHECKING:
    from handrail.shell.model import Command

RUN_SECONDS = 3
MAX_SHOWN = 3000
_UNEXPLAINED = {"ask": "This needs approval.", "deny": "This is not allowed."}
_PER_FILE = ("{file}", "{path}")


class Rule(NamedTuple):
    name: str
    action: str
    message: str
    run: list[str]
    path: str
    clue: str
    """Text that every path it matches contains. Most rules are dismissed by this alone."""
    command: str
    program: str
    """The program that `command` names; empty if that is a wildcard."""


def before(event: BeforeTool, context: Context) -> Reply | None:
    rules = _rules(context.config, "before", _tool_names(event))
    return _apply(rules, event, context, context.targets) if rules else None


def after(event: AfterTool, context: Context) -> Reply | None:
    rules = _rules(context.config, "after", _tool_names(event))
    return _apply(rules, event, context, context.changed) if rules else None


def _tool_names(event: ToolEvent) -> tuple[str, ...]:
    """As in the clients' own matchers, so that one rule serves both."""
    if event.tool == "apply_patch":
        return event.tool, "Edit", "Write"
    return (event.tool,) if event.command is None else (event.tool, "Bash")


@lru_cache(maxsize=128)
def _rules(config: Config, when: str, tools: tuple[str, ...]) -> list[Rule]:
    rules = []
    for number, entry in enumerate(config["rules"], 1):
        wanted = [name.strip() for name in (entry.get("tool") or "*").split("|")]
        if not entry.get("enabled", True) or entry.get("when", "before") != when:
            continue
        if any(fnmatchcase(tool, name) for tool in tools for name in wanted):
            path, command = entry.get("path", ""), entry.get("command", "")
            clue = max(re.split(r"\[.*\]|[*?/\\~\s]", path), key=len)
            program = command.lstrip().partition(" ")[0].rpartition("/")[2]
            does = (
                entry.get("name") or f"number {number}",
                entry["action"],
                entry.get("message") or _UNEXPLAINED.get(entry["action"], ""),
            )
            plain = "" if re.search(r"[*?\[]", program) else program
            rules.append(Rule(*does, entry.get("run", []), path, clue, command, plain))
    return rules


def _apply(rules: list[Rule], event: ToolEvent, context: Context, targets: list[Target]) -> Reply:
    """Programs run last, and not for a call that is denied."""
    reply = Reply()
    for rule, files in sorted(_matching(rules, context, targets), key=lambda match: match[0].action == "run"):
        if rule.action != "run":
            reply += _say(rule, _values(event, context, files[0] if files else ""), context)
        elif "deny" in (reply.decision, context.reply.decision):
            break
        else:
            per_file = any(mark in word for word in rule.run for mark in _PER_FILE)
            present = [file for file in files if isinstance(event, BeforeTool) or os.path.lexists(file)]
            for file in present if per_file else files[:1] or [""]:
                reply += _run(rule, _values(event, context, file), context)
        context.record("rule", name=rule.name, action=rule.action, summary=context.clip(rule.name, 200))
    return reply


def _matching(rules: list[Rule], context: Context, targets: list[Target]) -> Iterator[tuple[Rule, list[str]]]:
    """Each rule whose conditions all hold, with the files that they hold for."""
    commands = context.script.commands if any(rule.command for rule in rules) and context.script else ()
    running = {name for command in commands for name in (command.program, *command.wrappers)}
    spelt = [(target.path, _spellings(target, context)) for target in targets]
    everything = "\n".join(name for _, names in spelt for name in names)
    for rule in rules:
        if rule.clue not in everything or (rule.program and rule.program not in running):
            continue
        if rule.command and not _is_run(rule.command, commands):
            continue
        files = [file for file, names in spelt if not rule.path or _covers(rule.path, *names)]
        if files or not rule.path:
            yield rule, files


def _is_run(pattern: str, commands: "tuple[Command, ...]") -> bool:
    return any(patterns.matches(command, pattern) for command in commands)


def _spellings(target: Target, context: Context) -> tuple[str, str]:
    """The path from the project root, or from / if it lies outside; and from the home folder, or empty."""
    root = str(context.project.root) if context.project else os.path.realpath(context.cwd)
    path = target.path + "/" if target.recursive and not os.path.isfile(target.path) else target.path
    folders = (folder.rstrip("/") + "/" for folder in (root, os.path.realpath(os.path.expanduser("~"))))
    from_root, from_home = (path[len(folder) :] if path.startswith(folder) else "" for folder in folders)
    return from_root or path[1:], from_home


def _covers(glob: str, from_root: str, from_home: str) -> bool:
    glob, path = (glob[1:], from_home) if glob.startswith("~/") else (glob, from_root)
    return bool(path) and globs.matcher(glob)(path)


def _values(event: ToolEvent, context: Context, file: str) -> dict[str, str]:
    root = str(context.project.root) if context.project else context.cwd
    path = os.path.relpath(file, root) if file else ""
    return {
        "file": file,
        "path": f"./{path}" if path.startswith("-") else path,
        "project": root,
        "cwd": context.cwd,
        "tool": event.tool,
        "command": event.command or "",
        "session": event.session_id,
    }


def _message(rule: Rule, values: dict[str, str], context: Context) -> str:
    shown = {name: one_line(context.clip(value, 200)) for name, value in values.items() if name in rule.message}
    return f"[handrail] Rule {one_line(rule.name)}: {programs.fill(rule.message, shown)}"


def _say(rule: Rule, values: dict[str, str], context: Context) -> Reply:
    message = _message(rule, values, context)
    if rule.action in ("ask", "deny"):
        return Reply(decision="ask" if rule.action == "ask" else "deny", reason=message)
    return Reply(context=message, notice=message if rule.action == "warn" else "")


def _run(rule: Rule, values: dict[str, str], context: Context) -> Reply:
    """The agent hears of a program only when it fails."""
    name, *arguments = (programs.fill(word, values) for word in rule.run)
    label = f"Rule {one_line(rule.name)}"
    shown = one_line(context.clip(shlex.join([name, *arguments]), 200))
    if context.dry_run:
        return Reply(notice=f"[handrail] {label} would run: {shown}")
    root, seconds = Path(values["project"]), min(RUN_SECONDS, context.remaining() - programs.RESERVE)
    try:
        program = programs.locate(name, Path(values["file"]).parent, root)
        done = programs.execute([program, *arguments], root, seconds)
    except programs.ProgramError as error:
        return tell_once(f"{label}: {one_line(name)} {error}. See docs/rules.md.", context)
    if not done.status:
        return Reply()
    output = context.clip((done.stdout + done.stderr).decode("utf-8", "replace").strip(), MAX_SHOWN)
    quoted = "".join(f"\n> {line}" for line in output.splitlines())
    return Reply(context=f"{_message(rule, values, context).rstrip()} `{shown}` exited {done.status}.{quoted}")
