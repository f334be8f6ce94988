"""The hook entries that Handrail wants in a client's file, and knowing them again."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from handrail import manifest
from handrail.events import Client
from handrail.install import launchers, shapes
from handrail.install.jsontext import Node
from handrail.text import tilde

CODEX_SESSION_END = 3
"""Codex warns of any longer timeout at every start."""
_IDENTITY = ("type", "command", "args", "url", "server", "tool", "input", "prompt", "if")


class Entry(NamedTuple):
    event: str
    matcher: str
    handler: dict[str, Any]

    @property
    def group(self) -> dict[str, Any]:
        return ({"matcher": self.matcher} if self.matcher else {}) | {"hooks": [self.handler]}

    @property
    def script(self) -> Path | None:
        """The script of ours that it runs, wherever that was installed. Clients strip any marker but the command."""
        command = self.handler.get("command")
        plain = self.handler.get("type") == "command" and not self.handler.get("args")
        return _script_run_by(command) if plain and isinstance(command, str) and "handrail-" in command else None

    @property
    def identity(self) -> str:
        """The same for two versions of one entry."""
        if script := self.script:
            return f"{self.event} {script.name}"
        return json.dumps([self.event, self.matcher, *map(self.handler.get, _IDENTITY)], sort_keys=True)


class Found(NamedTuple):
    entry: Entry
    group: Node
    node: Node


def shell_word(path: Path) -> str:
    """`~/`-relative where it can be, so that synced dotfiles work on each machine."""
    name = tilde(path)
    return f"~/{shlex.quote(name[2:])}" if name.startswith("~/") else shlex.quote(str(path))


def from_manifest(client: Client, folder: Path) -> list[Entry]:
    wanted = []
    for event, groups in manifest.events().items():
        for group in groups if event in shapes.EVENTS[client] else ():
            for handler in group["hooks"]:
                ours = {key: handler[key] for key in handler if key in ("type", *shapes.FIELDS[client]["command"])}
                ours["command"] = shell_word(folder / f"handrail-{manifest.script_of(handler)}")
                if (client, event) == ("codex", "SessionEnd"):
                    ours["timeout"] = min(ours["timeout"], CODEX_SESSION_END)
                wanted.append(Entry(event, group.get("matcher", ""), ours))
    return wanted


def in_file(root: Node) -> Iterator[Found]:
    """Every well-placed handler, whoever owns it, also under a repeated key."""
    for event in (event for hooks in root.named("hooks") for event in hooks.items if isinstance(event.value, list)):
        for group in event.items:
            for node in (node for handlers in group.named("hooks") for node in handlers.items):
                if isinstance(node.value, dict) and isinstance(node.key, int):
                    yield Found(Entry(str(event.key), group.value.get("matcher") or "", node.value), group, node)


def _script_run_by(command: str) -> Path | None:
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split, words.commenters = True, ""
    try:
        (word,) = words
    except ValueError:
        return None
    home, slash, rest = word.partition("/")
    path = Path(os.path.expanduser("~") + slash + rest if home in ("~", "$HOME", "${HOME}") else word)
    if not path.is_absolute() or path.name not in launchers.script_names():
        return None
    return None if launchers.is_strangers(path) else path
