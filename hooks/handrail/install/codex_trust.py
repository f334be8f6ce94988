"""Which of Handrail's hooks Codex will run. This only reads: granting trust is the person's step."""

import json
import os
import re
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from handrail import files
from handrail.errors import HandrailError
from handrail.install import entries
from handrail.install.entries import Found
from handrail.install.jsontext import Node
from handrail.install.receipt import Target
from handrail.text import tilde

REMEDY = "Start `codex` and trust them when it asks, or in /hooks. Until then they do not run."


def config_file(target: Target) -> Path:
    return Path(target.home, "config.toml")


def setting(target: Target, *keys: str) -> Any:
    try:
        value: Any = tomllib.loads(files.read_or_empty(config_file(target)).decode("utf-8-sig"))
    except ValueError as error:
        raise HandrailError(f"{tilde(config_file(target))} is not valid TOML: {error}. Mend it there.") from error
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def untrusted(target: Target, root: Node) -> list[str]:
    """The events whose entry of ours is new, changed or switched off."""
    states, events = setting(target, "hooks", "state") or {}, []
    for found in entries.in_file(root):
        if target.added and target.added.owns(found.entry):
            event = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", found.entry.event).lower()
            state = states.get(f"{_name_of(target)}:{event}:{found.group.key}:{found.node.key}", {})
            trusted = state.get("trusted_hash")
            if not trusted or state.get("enabled") is False or (found.entry.script and trusted != _hash(event, found)):
                events.append(found.entry.event)
    return list(dict.fromkeys(events))


def _name_of(target: Target) -> Path:
    """Codex follows links to a folder that CODEX_HOME names, but not to its default one."""
    path = Path(target.path)
    by_default = path.parent == Path.home() / ".codex" and not os.environ.get("CODEX_HOME")
    return path if by_default else path.parent.resolve() / path.name


def _hash(event: str, found: Found) -> str:
    identity: dict[str, Any] = {"event_name": event} | found.entry.group
    identity["hooks"] = [{"async": False} | found.entry.handler]
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(canonical.encode()).hexdigest()}"
